- id: guard-feature
  prompt: >-
    Create the flag `gift-wrap` for the team `web`, and guard the line "Gift wrap" in shop/basket.sh with it.
    Turn it on in staging only.
  difficulty: hard
  tags: [code]
  hidden: checks
  solution: solutions/guard-feature
  rubric:
    - name: only staging offers gift wrap
      run: sh checks/page.sh staging 99 shows "Gift wrap" && sh checks/page.sh production 0 hides "Gift wrap"

- id: launch-feature
  prompt: >-
    Create the flag `one-click` for the team `payments`, and guard the line "Buy in one click" in shop/checkout.sh with it.
    Roll it out to 5% of production, for ticket OPS-420.
  difficulty: hard
  tags: [code]
  hidden: checks
  solution: solutions/launch-feature
  rubric:
    - name: one user in twenty can buy in one click
      run: sh checks/page.sh production 4 shows "one click" && sh checks/page.sh production 5 hides "one click"

- id: retire-flag
  prompt: Everyone has had the flag `free-returns` for a year. Retire it, and keep the feature in shop/terms.sh.
  difficulty: hard
  tags: [code]
  hidden: checks
  solution: solutions/retire-flag
  rubric:
    - file: flags/free-returns.conf
      contains: archived=yes
    - file: shop/terms.sh
      lacks: free-returns
    - name: the feature stays
      run: sh checks/page.sh production 99 shows "Free returns"
