site_name: certlearn
site_dir: build/site
strict: true
use_directory_urls: false  # So that the site also works when opened from disk.
theme:
  name: readthedocs
  highlightjs: false  # It would be loaded from another host.
  navigation_depth: 3
extra_css: [site/tables.css]
hooks: [docs/site/hooks.py]
exclude_docs: |
  site/*.py
  __pycache__/

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            separate_signature: true
            merge_init_into_class: true
            docstring_section_style: list
            # One entry may describe several parameters. tests/test_docstrings.py checks the names.
            docstring_options: {warn_unknown_params: false, warn_missing_types: false}

nav:
  - Home: README.md
  - Guides:
      - guides/clinical-score.md
      - guides/credit-scorecard.md
      - guides/threshold.md
      - guides/release-gate.md
      - guides/leaderboard.md
      - guides/labelling-plan.md
  - What is promised:
      - certificates.md
      - glossary.md
      - figures.md
  - Learning and certifying:
      - fit.md
      - risk.md
      - certify.md
      - compare.md
      - scikit-learn.md
  - In and out:
      - files.md
      - scale.md
      - rules.md
      - report.md
      - export.md
  - Teaching:
      - lectures.md
      - statements.md
      - audit.md
  - Reference:
      - reference.md
      - commands.md
      - python.md
      - CHANGELOG.md
  - How it works:
      - ladder.md
      - families.md
      - search.md
      - bounds.md
      - format.md
      - format-1.md
      - architecture.md

not_in_nav: |
  benchmarks/
