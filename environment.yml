# conda env create -f environment.yml   (from the top of the checkout; Binder does this itself)
name: iristeach
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12 # Binder understands only "=", and would otherwise start from 3.10
  - anywidget>=0.9.13
  - ipywidgets>=7.7.1
  - joblib>=1.5
  - jupyterlab>=4.2
  - matplotlib-base>=3.9
  - nbval>=0.11
  - numpy>=2.0
  - pytest>=8.3
  - scikit-image>=0.26
  - scikit-learn>=1.6
  - scipy>=1.14
  - tqdm>=4.66
  - pip
  # pip adds iristeach, its small dependencies and OpenCV: conda-forge's OpenCV lacks cv2.data,
  # where the cascades are.
  - pip:
      - --prefer-binary
      - .[test]
