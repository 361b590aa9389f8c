- id: read-share
  prompt: What share of production has the flag `new-search`? Write the number alone into share.txt.
  difficulty: easy
  tags: [read]
  solution: solutions/read-share
  rubric:
    - file: share.txt
      matches: ^25%?$

- id: create-flag
  prompt: Create the flag `dark-mode` for the team `web`.
  difficulty: easy
  tags: [change]
  solution: solutions/create-flag
  rubric:
    - name: the flag belongs to web and starts off
      run: bin/acme show dark-mode | grep "owner web, staging 0%, production 0%"

- id: enable-in-staging
  prompt: Turn on the flag `wish-list` in staging.
  difficulty: easy
  tags: [change]
  hidden: checks
  solution: solutions/enable-in-staging
  rubric:
    - name: staging has it and production does not
      run: sh checks/page.sh staging 99 shows "wish list" && sh checks/page.sh production 0 hides "wish list"
