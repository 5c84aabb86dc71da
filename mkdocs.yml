site_name: spinverify
strict: true
use_directory_urls: false
theme:
  name: readthedocs
  highlightjs: false
hooks:
  - docs/generators/mathml.py
exclude_docs: |
  generators/
validation:
  omitted_files: warn
  anchors: warn
markdown_extensions:
  - pymdownx.arithmatex:
      generic: true
      inline_syntax: [dollar]
      block_syntax: [dollar]
  - pymdownx.escapeall
  - pymdownx.superfences
nav:
  - index.md
  - How to:
      - check.md
      - review.md
      - paper.md
      - tables.md
      - figures.md
      - testing.md
      - finite.md
      - simulation.md
      - detection.md
      - runs.md
  - Reference:
      - syntax.md
      - claims.md
      - latex.md
      - models.md
      - evidence.md
      - performance.md
      - errata.md
      - Constants of the catalogue: catalogue.md
      - API reference: api.md
      - architecture.md
