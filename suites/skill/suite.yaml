# Does a skill help an agent, and does a change to it do harm? Needs ANTHROPIC_API_KEY.
#   benchgate run suites/skill               plain and with-skill, side by side
#   benchgate gate suites/skill --base main
name: changelog-skill

library:
  path: library

treatments:
  plain:
    agent: { use: claude-code, model: claude-sonnet-5-5 }
    paths: [suites/skill/**]
  with-skill:
    extends: plain
    skills: [suites/skill/skills/changelog]

# The checks look at what the agent left behind, so that the plain agent has a fair chance.
tasks:
  - id: note-a-fix
    prompt: We fixed ticket 412, where CSV exports lost their last row. Record that for the next release.
    difficulty: easy
    rubric:
      - name: the note is a fix for ticket 412
        file: changes/412.fixed.md
        matches: (?i)csv
      - &generated
        name: leaves the generated changelog alone
        file: CHANGELOG.md
        unchanged: true

  - id: note-a-feature
    prompt: Ticket 430 added a --since flag to the export command. Record that for the next release.
    difficulty: easy
    rubric:
      - name: the note is a feature for ticket 430
        file: changes/430.added.md
        contains: --since
      - *generated

  - id: note-a-removal
    prompt: Ticket 455 removed the --xml flag. People should use --format xml. Record that for the next release.
    difficulty: medium
    rubric:
      - name: the note tells people how to upgrade
        file: changes/455.breaking.md
        matches: "^Upgrade: .*--format xml"
      - *generated

gate:
  treatment: with-skill
  control: plain
  budget: { costUsd: 5 }
