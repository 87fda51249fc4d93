# `mkdocs serve` previews the manual. `mkdocs build` fails on a broken link or anchor, and on a page missing from `nav`.
site_name: bellpull
site_description: The gateway through which AI agents reach their owner.
site_dir: build/site
strict: true

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # The site loads nothing from other hosts.
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default, primary: black}
    - {media: "(prefers-color-scheme: dark)", scheme: slate, primary: black}
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs, search.highlight]

plugins: [meta, search]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

nav:
  - Start:
      - Overview: index.md
      - start/quickstart.md
      - start/first-approval.md
  - How-to:
      - Agents and programs:
          - how-to/connect.md
          - how-to/presence.md
          - how-to/scripts.md
          - how-to/files-and-progress.md
          - how-to/python.md
          - how-to/frameworks.md
          - how-to/http.md
          - how-to/senders.md
      - Where messages arrive:
          - how-to/channels.md
          - how-to/ntfy.md
          - how-to/telegram.md
          - how-to/chats.md
          - how-to/page.md
          - how-to/voice.md
      - Staying in control:
          - how-to/pacing.md
          - how-to/approvals.md
          - how-to/gate.md
          - how-to/replies.md
          - how-to/github.md
      - Personal assistant:
          - how-to/reminders.md
          - how-to/chat.md
          - how-to/briefs.md
          - how-to/calendar.md
          - how-to/journal.md
      - Running the server:
          - how-to/deploy.md
          - how-to/monitor.md
          - how-to/backup.md
          - how-to/troubleshoot.md
  - Reference:
      - reference/commands.md
      - reference/settings.md
      - reference/configuration.md
      - reference/api.md
      - reference/operations.md
      - reference/runtimes.md
      - reference/sessions.md
      - reference/channels.md
      - reference/chats.md
      - reference/pacing.md
      - reference/replies.md
      - reference/files-and-progress.md
      - reference/scheduling.md
      - reference/time-phrases.md
      - reference/assistant.md
      - reference/github.md
      - reference/draft-checks.md
      - reference/health.md
      - reference/backups.md
      - reference/limits.md
      - reference/glossary.md
  - Explanation:
      - explanation/architecture.md
      - explanation/delivery.md
      - explanation/decisions.md
      - explanation/security.md
      - explanation/performance.md
