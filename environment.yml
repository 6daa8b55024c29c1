# The libraries and tools that Debian 12 lacks. `./dev` installs them outside the checkout.
channels: [conda-forge, nodefaults]
dependencies:
  - ccache=4.14
  - cmake=4.4.4
  - gtest=1.18.0
  - libonnx=1.22.0
  - libprotobuf=7.35.1
  - lit=22.1.1
  - mypy=1.20.0
  - nanobind=2.12.0
  - ninja=1.13.2
  - nlohmann_json=3.12.0
  - numpy=2.5.4
  - ocl-icd=2.3.4
  - onednn=3.13.4=threadpool*
  - opencl-headers=2025.06.13
  - pip
  - pocl-cpu=7.1
  - pytest=9.1.1
  - python=3.12
  - ruff=0.16.9
  - spirv-tools=2024.3
  - pip:
      - onnx==1.22.0
