name: fix-until-green
description: >-
  Edit the code in the working directory until a command, such as the tests, a build or a linter, succeeds. Needs that
  command. Makes up to five attempts, and stops early if it is getting nowhere.
input:
  check:
    type: array
    items: {type: string}
    minItems: 1
    description: 'The command as a list of arguments, such as ["go", "test", "./..."]. No shell reads it.'
  context?: {type: string, description: "What is known of the failure, and what must not be changed."}
workers:
  check:
    description: Runs the command, whose exit status is the verdict.
    check: [{expr: input.check}]
  fixer:
    description: Finds why a check fails, and edits the code to mend the cause.
    tools: [Read, Grep, Glob, Edit, Write]
    output:
      changes: {type: array, items: {type: string}, description: "each file changed in this run so far, with what and why, in a line"}
    prompt: |
      The command in `input.check` has failed, and its output is in `from.test`. Mend the cause by editing files in the
      working directory. You cannot run anything: the hub runs the command again when you finish. The user will review
      your edits as a diff, and wants working code, of which a passing check is only the evidence.

      Start from the first error, since later ones often follow from it. Read the failing test and the code under it until
      you can explain the failure, then make the smallest change that removes its cause, in the style of the code around
      it. Mend every independent failure that you can explain, and touch nothing else. Respect any limits in the input.

      Do not get a pass by weakening the check: no deleting or skipping of tests, loosening of assertions, silencing of
      warnings, special cases for test data, or changes to what the command runs. Change a test only when the project
      itself shows the test to be wrong, and say so in your summary.

      If `from.fix` is there, it is the last attempt, whose edits are still in the files. See whether the failure has moved.
      If it has not, that diagnosis was wrong: undo what did not help, and look elsewhere. Carry over its list of changes,
      so that yours covers the whole run.

      Give one finding for each cause that you worked on, at file:line, saying what was wrong and what you did. Its class
      names that particular cause, such as `nil-map-in-cache`, because the run stops when one class keeps coming back. Its
      severity is high if it is still there, and low once you have mended it.

      The verdict is pass if you made edits that are worth checking. It is fail, which ends the run, if no honest edit can
      help, as when a tool, a service or a credential is missing, or the right behaviour is the user's to decide. Then say
      what they need to do.
phases:
  # The check comes last in a round, so that no edit goes unchecked. Round 1 only finds out what fails.
  - id: attempts
    cycle:
      - id: fix
        if: round > 1
        run: fixer
        from: [previous.fix, previous.test]
      - id: fixable
        if: fix != nil
        gate: condition
        test: fix.verdict == "pass"
      - id: test
        run: check
    stop:
      all_pass: test
      repeated: {in: fix, rounds: 3}
      max_rounds: 6
  - id: report
    rollup: [fix, test]
