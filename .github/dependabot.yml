version: 2
updates:
  - package-ecosystem: npm
    directory: /
    schedule: { interval: weekly }
    cooldown: { default-days: 7 }
    # Most updates need dist/ bundled again, so the small ones come as one pull request.
    groups:
      minor-and-patch:
        update-types: [minor, patch]
    # These follow the oldest Node that is supported and the Action's runtime.
    ignore:
      - { dependency-name: "@types/node", update-types: ["version-update:semver-major"] }
      - { dependency-name: node, update-types: ["version-update:semver-major"] }

  - package-ecosystem: github-actions
    directory: /
    schedule: { interval: weekly }
    groups:
      actions:
        patterns: ["*"]
