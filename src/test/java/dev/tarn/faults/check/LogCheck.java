package dev.tarn.faults.check;

import static dev.tarn.faults.check.Violation.Kind.BROKEN_LOG;
import static dev.tarn.faults.check.Violation.Kind.COMMIT_LOGGED_TOO_OFTEN;
import static dev.tarn.faults.check.Violation.Kind.COMMIT_NOT_LOGGED;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import dev.tarn.faults.check.History.Commit;
import dev.tarn.faults.check.History.Logged;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Whether each commit to one table is in the change log once. A row does not hold a commit's mark,
 * so each writer's rows are counted, and the rows must lead from each metadata file to the next.
 */
final class LogCheck {
  /** The member under whose name maintenance commits. */
  private static final String TARN = "tarn";

  private record Deed(String writer, String action) {}

  private final String table;
  private final List<Logged> rows;
  private final Multiset<Deed> atLeast = HashMultiset.create();
  private final Multiset<Deed> atMost = HashMultiset.create();

  LogCheck(String table, List<Logged> rows) {
    this.table = table;
    this.rows = rows;
  }

  void expect(Commit commit, boolean present) {
    Deed deed =
        new Deed(
            commit.writer(),
            switch (commit.action()) {
              case CREATE, RENAME, DROP -> commit.action().name();
              default -> Logged.COMMIT;
            });
    if (present) {
      atLeast.add(deed);
    }
    // One whose outcome is unknown may still have landed after the table was inspected.
    if (present || commit.outcome() == Outcome.UNKNOWN) {
      atMost.add(deed, 1 + commit.blindResends());
    }
  }

  List<Violation> violations() {
    List<Violation> found = new ArrayList<>();
    Multiset<Deed> logged = HashMultiset.create();
    Set<Long> snapshots = new HashSet<>();
    String pointer = "";
    for (Logged row : rows) {
      if (!row.writer().equals(TARN)) {
        logged.add(new Deed(row.writer(), row.action()));
      }
      if (row.action().equals(Logged.COMMIT) && !row.previous().equals(pointer)) {
        found.add(new Violation(BROKEN_LOG, row + " follows " + pointer));
      }
      if (!row.snapshots().stream().allMatch(snapshots::add)) {
        found.add(new Violation(COMMIT_LOGGED_TOO_OFTEN, row + " repeats a snapshot"));
      }
      pointer = row.pointer();
    }
    Multisets.difference(atLeast, logged)
        .entrySet()
        .forEach(lacking -> found.add(new Violation(COMMIT_NOT_LOGGED, table + ": " + lacking)));
    Multisets.difference(logged, atMost)
        .entrySet()
        .forEach(extra -> found.add(new Violation(COMMIT_LOGGED_TOO_OFTEN, table + ": " + extra)));
    return found;
  }
}
