model-quality:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  before_script:
    - pip install "git+$ROCCLI_URL"
  script:
    - git fetch origin "$CI_DEFAULT_BRANCH"
    - git show FETCH_HEAD:predictions.csv > main.csv
    - >-
      roccli compare predictions.csv --baseline-file main.csv --id id --max-drop 0.01
      --plot quality/roc.png --export quality/junit.xml
  artifacts:
    when: always
    paths: [quality]
    reports:
      junit: quality/junit.xml
