package dev.tarn.faults.check;

import static dev.tarn.faults.check.Violation.Kind.HALF_APPLIED_TRANSACTION;
import static dev.tarn.faults.check.Violation.Kind.LIVE_FILE_DELETED;
import static dev.tarn.faults.check.Violation.Kind.LOST_COMMIT;
import static dev.tarn.faults.check.Violation.Kind.REFUSED_COMMIT_PRESENT;
import static dev.tarn.faults.check.Violation.Kind.REPEATED_COMMIT;
import static dev.tarn.faults.check.Violation.Kind.STALE_LOAD;
import static dev.tarn.faults.check.Violation.Kind.UNREADABLE_POINTER;
import static java.util.Collections.frequency;

import com.google.common.collect.Lists;
import dev.tarn.faults.check.History.Commit;
import dev.tarn.faults.check.History.Inspection;
import dev.tarn.faults.check.History.Load;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the broken promises in a history. It reaches nothing outside. */
public final class Checker {
  private final History history;

  private Checker(History history) {
    this.history = history;
  }

  public static List<Violation> check(History history) {
    List<Violation> found = new ArrayList<>();
    for (Inspection table : history.inspections()) {
      table.unreadable().forEach(why -> found.add(new Violation(UNREADABLE_POINTER, why)));
      table.missingFiles().forEach(file -> found.add(new Violation(LIVE_FILE_DELETED, file)));
      table.missingRetired().stream()
          .filter(file -> file.missed().isBefore(file.keptUntil()))
          .forEach(
              file ->
                  found.add(
                      new Violation(Violation.Kind.RETIRED_FILE_DELETED_EARLY, file.toString())));
    }
    // A table that cannot be read in full would seem to have lost its commits too.
    if (found.isEmpty()) {
      Checker checker = new Checker(history);
      for (Commit commit : history.commits()) {
        checker.checkResult(commit).or(() -> checker.checkLoads(commit)).ifPresent(found::add);
      }
      // The log is compared with the tables, so it is judged only if they are right.
      if (found.isEmpty()) {
        history.inspections().forEach(table -> found.addAll(checker.checkLog(table)));
      }
    }
    return found;
  }

  private Optional<Violation> checkResult(Commit commit) {
    List<Integer> copies =
        history.inspections().stream()
            .filter(table -> commit.tables().contains(table.load().table()))
            .map(table -> copies(commit, table))
            .toList();
    boolean present = copies.stream().anyMatch(count -> count > 0);
    if (copies.stream().anyMatch(count -> count > 1)) {
      return violation(REPEATED_COMMIT, commit, copies);
    }
    if (present && copies.contains(0)) {
      return violation(HALF_APPLIED_TRANSACTION, commit, copies);
    }
    if (present && commit.outcome() == Outcome.REFUSED) {
      return violation(REFUSED_COMMIT_PRESENT, commit, copies);
    }
    if (!present && commit.outcome() == Outcome.ACKNOWLEDGED) {
      return violation(LOST_COMMIT, commit, copies);
    }
    return Optional.empty();
  }

  private List<Violation> checkLog(Inspection table) {
    String name = table.load().table();
    LogCheck log = new LogCheck(name, history.logs().getOrDefault(name, List.of()));
    history.commits().stream()
        .filter(commit -> commit.tables().contains(name))
        .forEach(commit -> log.expect(commit, copies(commit, table) > 0));
    return log.violations();
  }

  private int copies(Commit commit, Inspection table) {
    return switch (commit.action()) {
      case DROP -> history.undropped().contains(table.load().table()) ? 0 : 1;
      case EXPIRE -> shows(table.load(), commit) ? 1 : 0;
      default ->
          frequency(table.load().marks(), commit.mark())
              + frequency(
                  Lists.transform(table.dataFiles(), History.DataFile::mark), commit.mark());
    };
  }

  /** Once a commit is acknowledged, or any load has shown it, every later load must show it. */
  private Optional<Violation> checkLoads(Commit commit) {
    List<Load> loads =
        Stream.concat(
                history.loads().stream(), history.inspections().stream().map(Inspection::load))
            .filter(load -> commit.tables().contains(load.table()) && load.start() > commit.start())
            .toList();
    long knownSince = commit.outcome() == Outcome.ACKNOWLEDGED ? commit.end() : Long.MAX_VALUE;
    for (Load load : loads) {
      if (shows(load, commit)) {
        if (commit.outcome() == Outcome.REFUSED) {
          return violation(REFUSED_COMMIT_PRESENT, commit, load);
        }
        knownSince = Math.min(knownSince, load.end());
      }
    }
    for (Load load : loads) {
      if (load.start() > knownSince && !shows(load, commit) && !mayHaveExpired(commit, load)) {
        return violation(STALE_LOAD, commit, load);
      }
    }
    return Optional.empty();
  }

  private boolean shows(Load load, Commit commit) {
    boolean hasSnapshot = load.snapshots().contains(commit.mark());
    return commit.action() == Action.EXPIRE
        ? !hasSnapshot
        : hasSnapshot || load.marks().contains(commit.mark()) || holdsDataFile(load, commit);
  }

  /**
   * Tarn expires a maintained table's snapshots at any time, so there the sequence numbers tell.
   */
  private boolean holdsDataFile(Load load, Commit commit) {
    return history.inspections().stream()
        .filter(table -> table.maintained() && table.load().table().equals(load.table()))
        .flatMap(table -> table.dataFiles().stream())
        .anyMatch(file -> file.mark().equals(commit.mark()) && file.sequence() <= load.sequence());
  }

  private boolean mayHaveExpired(Commit commit, Load load) {
    return commit.action() == Action.APPEND
        && history.commits().stream()
            .anyMatch(
                expiry ->
                    expiry.action() == Action.EXPIRE
                        && expiry.mark().equals(commit.mark())
                        && expiry.start() < load.end());
  }

  private static Optional<Violation> violation(Violation.Kind kind, Commit commit, Object seen) {
    return Optional.of(new Violation(kind, commit + ", but found " + seen));
  }
}
