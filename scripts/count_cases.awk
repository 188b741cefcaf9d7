# Totals the cases in CTest's LastTest.log files, from the summaries of GoogleTest, unittest and
# pytest. A program with no summary counts as one case. Fails if any failed or none passed.

# The number that follows the label on this line, or 0.
function after(label) {
  return match($0, label "[0-9]+") ? substr($0, RSTART + length(label)) + 0 : 0
}

function before(label) {
  return match($0, "[0-9]+" label) ? substr($0, RSTART) + 0 : 0
}

/^[0-9]+\/[0-9]+ Testing: / { summary = ok = bad = left_out = 0 }

/^\[  PASSED  \] [0-9]+ test/ { summary = 1; ok += $4 }
/^\[  FAILED  \] [0-9]+ test/ { bad += $4 }
/^\[  SKIPPED \] [0-9]+ test/ { left_out += $4 }

/^Ran [0-9]+ tests? in / { summary = 1; ok = $2 }
/^(OK|FAILED) \(.*=[0-9]+\)$/ {
  bad = after("failures=") + after("errors=")
  left_out = after("skipped=")
  ok = ok > bad + left_out ? ok - bad - left_out : 0
}

/^=* ?[0-9]+ (passed|failed|skipped).* in [0-9.]+s/ {
  summary = 1
  ok = before(" passed"); bad = before(" failed"); left_out = before(" skipped")
}

# What a program prints before it leaves itself out whole.
/^skipped: / && !summary { summary = left_out = 1 }

/^Test (Passed\.|Pass Reason:)$/ { passed += summary ? ok : 1; skipped += left_out }
/^Test (Failed\.|Fail Reason:)$/ { passed += ok; skipped += left_out; failed += bad ? bad : 1 }

END {
  failed += failed_steps
  printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
  exit (failed > 0 || passed == 0)
}
