# A GitHub Actions job for .github/workflows/. It posts one comment, and edits it on later pushes.
# A pull request from a fork has no right to comment, so the report also goes to the job's summary.
name: Generated code
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  report:
    runs-on: ubuntu-latest
    env:
      BASE: ${{ github.event.pull_request.base.sha }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: |
          cargo codegen review --base "$BASE" --format markdown > report.md
          cat report.md >> "$GITHUB_STEP_SUMMARY"
      - if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: gh pr comment "$NUMBER" --body-file report.md --edit-last --create-if-none
      - run: cargo codegen size --check
