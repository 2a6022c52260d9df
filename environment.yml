name: lda-report
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - jupyter
  - jupytext
  - papermill
  - pandas>=3
  - statsmodels
  - seaborn
  - pip
  - make
  - pip:
      - -e .
