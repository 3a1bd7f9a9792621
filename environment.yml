# What fdtlearn needs. In this environment, install the package itself with `pip install .`
name: fdtlearn
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.11
  - filelock >=3.16
  - h5py >=3.10
  - jinja2 >=3.1
  - matplotlib-base >=3.8
  - numba >=0.60,<0.69
  - numpy >=1.26
  - openpyxl >=3.1
  - pandas >=2.2
  - patsy >=0.5.6
  - pillow >=10
  - pooch >=1.8
  - pyarrow >=15
  - pydantic >=2.11
  - pynwb >=3.1
  - rich >=13.8
  - ruamel.yaml >=0.18
  - scikit-learn >=1.5
  - scipy >=1.14
  - seaborn-base >=0.13.2
  - statsmodels >=0.14.2
  - threadpoolctl >=3.1
  - typer >=0.26
  - pip
  - pip:
      - neo >=0.13
      - snakemake >=9.17,<10
