name: Model quality
on: pull_request
permissions:
  contents: read
jobs:
  auc:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install roccli
        run: pip install "git+$ROCCLI_URL"
        env:
          ROCCLI_URL: ${{ vars.ROCCLI_URL }}
      - name: Gate against main
        run: |
          git show origin/main:predictions.csv > main.csv
          roccli compare predictions.csv --baseline-file main.csv --id id --max-drop 0.01 \
            --plot quality/roc.png --format markdown >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: quality
          path: quality
