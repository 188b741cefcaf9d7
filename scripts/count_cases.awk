# Totals the cases in CTest's LastTest.log files. A program that is not GoogleTest's, or that dies
# before its summary, counts as one case. Fails if any failed or none passed.

/^[0-9]+\/[0-9]+ Testing: / { summary = ok = bad = left_out = 0 }
/^\[  PASSED  \] [0-9]+ test/ { summary = 1; ok += $4 }
/^\[  FAILED  \] [0-9]+ test/ { bad += $4 }
/^\[  SKIPPED \] [0-9]+ test/ { left_out += $4 }
/^Test Passed\.$/ { passed += summary ? ok : 1; skipped += left_out }
/^Test Failed\.$/ { passed += ok; skipped += left_out; failed += bad ? bad : 1 }

END {
  printf "%d passed, %d failed, %d skipped\n", passed, failed + failed_steps, skipped
  exit failed + failed_steps > 0 || passed == 0
}
