# Add to .gitlab-ci.yml, with ulpscope.toml at the root and ulpscope as the submodule extern/ulpscope.
accuracy:
  image: debian:12
  variables:
    GIT_SUBMODULE_STRATEGY: normal
  script:
    - (cd extern/ulpscope && scripts/build.sh)
    - extern/ulpscope/build/ulpscope run --config ulpscope.toml
  artifacts:
    when: always
    expose_as: Accuracy report
    paths:
      - ulpscope.html
      - ulpscope.json
    reports:
      junit: ulpscope.xml
