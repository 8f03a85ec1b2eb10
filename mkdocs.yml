site_name: frechet-additive
theme:
  name: readthedocs
  highlightjs: false
extra_css:
  - tables.css
validation:
  omitted_files: warn
  anchors: warn
nav:
  - Home: index.md
  - concepts.md
  - Tutorials:
      - tutorial-distributions.md
      - tutorial-connectivity.md
      - tutorial-directions.md
      - examples.md
      - r-frechet.md
  - Data:
      - responses.md
      - files.md
      - spaces.md
  - Models:
      - fitting.md
      - large-fits.md
      - command-line.md
      - saving.md
  - Answers:
      - effects.md
      - inference.md
      - anova-and-selection.md
      - report.md
  - Method:
      - method.md
      - means.md
      - bures-wasserstein.md
  - Measurements:
      - accuracy.md
      - calibration.md
      - speed.md
      - speed-tables.md
  - Extending:
      - plugins.md
      - architecture.md
  - Reference:
      - api.md
      - limits.md
