# The hooks use the pinned tools in .venv, so activate it before you commit.
default_install_hook_types: [pre-commit, pre-push]
default_stages: [pre-commit]
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: ruff check --fix --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: ruff format --force-exclude
        language: system
        types: [python]
      - id: lint
        name: types, import rules, generated files and the manual
        entry: python run.py lint
        language: system
        pass_filenames: false
        always_run: true
        stages: [pre-push]
