# Save as .github/workflows/accuracy.yml, with ulpscope.toml at the root and ulpscope as the submodule extern/ulpscope.
name: accuracy
on: [push, pull_request]
permissions:
  contents: read

jobs:
  ulpscope:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - name: Build ulpscope
        working-directory: extern/ulpscope
        run: scripts/build.sh
      - name: Measure and gate
        run: extern/ulpscope/build/ulpscope run --config ulpscope.toml
      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('ulpscope.md') != '' }}
        run: cat ulpscope.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: ulpscope
          path: |
            ulpscope.html
            ulpscope.json
            ulpscope.xml
