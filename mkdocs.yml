# The manual and the API reference as one site. `make docs` builds it.
site_name: blockenv
site_dir: build/site
strict: true
hooks: [docs/site_pages.py]
exclude_docs: |
  *.py
  __pycache__/

validation:
  anchors: warn
  absolute_links: warn
  unrecognized_links: warn

extra:
  # Each module gets a page of the reference, with the names listed here or else those in its `__all__`.
  reference:
    blockenv:
    blockenv.pictures: [draw_text, draw_rgb]
    blockenv.envs:
    blockenv.envs.sb3: [BlockVecEnv]
    blockenv.agents:
    blockenv.agents.afterstates: [afterstates, batch_afterstates, Afterstates, feature_names, observation_features]
    blockenv.evaluation:
    blockenv.training:

theme:
  name: material
  font: false  # Otherwise each reader's browser would call Google.
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }  # As on GitHub.

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [build/docs]
          options:
            filters: public
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_signature_annotations: true
            signature_crossrefs: true
            show_symbol_type_toc: true
            show_source: false
            docstring_section_style: list
            docstring_options: { warn_missing_types: false }
