package dev.tarn.faults.check;

import static dev.tarn.faults.check.Action.APPEND;
import static dev.tarn.faults.check.Action.DROP;
import static dev.tarn.faults.check.Action.EXPIRE;
import static dev.tarn.faults.check.Action.TAG;
import static dev.tarn.faults.check.Action.TRANSACTION;
import static dev.tarn.faults.check.Outcome.ACKNOWLEDGED;
import static dev.tarn.faults.check.Outcome.REFUSED;
import static dev.tarn.faults.check.Outcome.UNKNOWN;
import static dev.tarn.faults.check.Violation.Kind.BROKEN_LOG;
import static dev.tarn.faults.check.Violation.Kind.COMMIT_LOGGED_TOO_OFTEN;
import static dev.tarn.faults.check.Violation.Kind.COMMIT_NOT_LOGGED;
import static dev.tarn.faults.check.Violation.Kind.HALF_APPLIED_TRANSACTION;
import static dev.tarn.faults.check.Violation.Kind.LIVE_FILE_DELETED;
import static dev.tarn.faults.check.Violation.Kind.LOST_COMMIT;
import static dev.tarn.faults.check.Violation.Kind.REFUSED_COMMIT_PRESENT;
import static dev.tarn.faults.check.Violation.Kind.REPEATED_COMMIT;
import static dev.tarn.faults.check.Violation.Kind.RETIRED_FILE_DELETED_EARLY;
import static dev.tarn.faults.check.Violation.Kind.STALE_LOAD;
import static dev.tarn.faults.check.Violation.Kind.UNREADABLE_POINTER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.faults.check.History.Commit;
import dev.tarn.faults.check.History.DataFile;
import dev.tarn.faults.check.History.Inspection;
import dev.tarn.faults.check.History.Load;
import dev.tarn.faults.check.History.Logged;
import dev.tarn.faults.check.History.MissingRetired;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Histories of one mark, in which each call follows the one before. */
class CheckerTest {
  private static final List<String> NONE = List.of();
  private static final List<String> MARK = List.of("m");

  private final History history =
      new History(
          new ArrayList<>(),
          new ArrayList<>(),
          new ArrayList<>(),
          new HashSet<>(),
          new HashMap<>());
  private final List<MissingRetired> missingRetired = new ArrayList<>();
  private boolean maintained;
  private long clock;

  private void commit(Action action, Outcome outcome, String... tables) {
    history
        .commits()
        .add(new Commit(action, "m", List.of(tables), outcome, ++clock, ++clock, "w", 0));
  }

  private void load(String table, List<String> marks, List<String> snapshots) {
    history.loads().add(new Load(table, marks, snapshots, 0, ++clock, ++clock));
  }

  private void inspect(
      String table, List<String> marks, List<String> snapshots, List<String> dataFiles) {
    Load load = new Load(table, marks, snapshots, 1, ++clock, ++clock);
    List<DataFile> files = dataFiles.stream().map(mark -> new DataFile(mark, 1)).toList();
    history.inspections().add(new Inspection(load, maintained, files, NONE, NONE, missingRetired));
  }

  /** Adds a row that follows on from the table's last. */
  private void log(String table, String writer, String action, Long... snapshots) {
    List<Logged> rows = history.logs().computeIfAbsent(table, first -> new ArrayList<>());
    String previous = rows.isEmpty() ? "" : rows.get(rows.size() - 1).pointer();
    rows.add(new Logged(writer, action, previous, "v" + rows.size(), List.of(snapshots)));
  }

  private void assertFinds(Violation.Kind... kinds) {
    assertThat(Checker.check(history)).extracting(Violation::kind).containsExactly(kinds);
  }

  @Test
  void acceptsAnAppendThatIsLoadedExpiredAndDropped() {
    commit(APPEND, ACKNOWLEDGED, "a");
    load("a", NONE, MARK);
    commit(EXPIRE, ACKNOWLEDGED, "a");
    inspect("a", NONE, NONE, MARK);
    commit(DROP, ACKNOWLEDGED, "a");
    log("a", "w", "COMMIT", 1L);
    log("a", "w", "COMMIT");
    log("a", "w", "DROP");
    assertFinds();
  }

  @Test
  void acceptsAnUnknownOutcomeEitherWay() {
    commit(APPEND, UNKNOWN, "a");
    commit(APPEND, UNKNOWN, "b");
    load("a", NONE, NONE);
    inspect("a", NONE, MARK, MARK);
    inspect("b", NONE, NONE, NONE);
    log("a", "w", "COMMIT", 1L);
    assertFinds();
  }

  @Test
  void acceptsALoadThatBeganBeforeTheAcknowledgement() {
    history.commits().add(new Commit(TAG, "m", List.of("a"), ACKNOWLEDGED, -9, -7, "w", 0));
    log("a", "w", "COMMIT");
    history.loads().add(new Load("a", NONE, NONE, 0, -8, -6));
    inspect("a", MARK, NONE, NONE);
    assertFinds();
  }

  @Test
  void findsALostAppendEvenIfItsSnapshotIsThere() {
    commit(APPEND, ACKNOWLEDGED, "a");
    inspect("a", NONE, MARK, NONE);
    assertFinds(LOST_COMMIT);
  }

  @Test
  void findsALostExpiryAndALostDrop() {
    commit(EXPIRE, ACKNOWLEDGED, "a");
    inspect("a", NONE, MARK, MARK);
    commit(DROP, ACKNOWLEDGED, "a");
    history.undropped().add("a");
    assertFinds(LOST_COMMIT, LOST_COMMIT);
  }

  @Test
  void findsAnAppendAppliedTwice() {
    commit(APPEND, UNKNOWN, "a");
    inspect("a", NONE, MARK, List.of("m", "m"));
    assertFinds(REPEATED_COMMIT);
  }

  @Test
  void findsARefusedCommitThatWasApplied() {
    commit(APPEND, REFUSED, "a");
    inspect("a", NONE, NONE, MARK);
    assertFinds(REFUSED_COMMIT_PRESENT);
  }

  @Test
  void findsARefusedCommitThatShowedOnlyForAWhile() {
    commit(TAG, REFUSED, "a");
    load("a", MARK, NONE);
    inspect("a", NONE, NONE, NONE);
    assertFinds(REFUSED_COMMIT_PRESENT);
  }

  @Test
  void findsHalfATransaction() {
    commit(TRANSACTION, UNKNOWN, "a", "b");
    inspect("a", NONE, NONE, NONE);
    inspect("b", NONE, MARK, MARK);
    assertFinds(HALF_APPLIED_TRANSACTION);
  }

  @Test
  void findsATransactionThatReachedOneTableFirst() {
    commit(TRANSACTION, UNKNOWN, "a", "b");
    load("a", NONE, MARK);
    load("b", NONE, NONE);
    inspect("a", NONE, MARK, MARK);
    inspect("b", MARK, NONE, NONE);
    assertFinds(STALE_LOAD);
  }

  @Test
  void findsAStaleLoadThatOnlyALaterExpiryWouldExplain() {
    commit(APPEND, ACKNOWLEDGED, "a");
    load("a", NONE, NONE);
    commit(EXPIRE, ACKNOWLEDGED, "a");
    inspect("a", NONE, NONE, MARK);
    assertFinds(STALE_LOAD);
  }

  @Test
  void findsAnUnreadablePointerAndADeletedFile() {
    commit(APPEND, ACKNOWLEDGED, "a");
    Load load = new Load("a", NONE, NONE, 0, ++clock, ++clock);
    history
        .inspections()
        .add(new Inspection(load, false, List.of(), List.of("500"), List.of("m0.avro"), List.of()));
    assertFinds(UNREADABLE_POINTER, LIVE_FILE_DELETED);
  }

  @Test
  void findsARetiredFileThatIsGoneBeforeItsRelease() {
    inspect("a", NONE, NONE, NONE);
    missingRetired.add(new MissingRetired("late.avro", Instant.EPOCH, Instant.EPOCH.plusMillis(1)));
    assertFinds();
    missingRetired.add(
        new MissingRetired("early.avro", Instant.EPOCH, Instant.EPOCH.minusMillis(1)));
    assertFinds(RETIRED_FILE_DELETED_EARLY);
  }

  @Test
  void acceptsASnapshotThatTarnExpiredButFindsALoadFromBeforeIt() {
    maintained = true;
    commit(APPEND, ACKNOWLEDGED, "a");
    inspect("a", NONE, NONE, MARK);
    log("a", "w", "COMMIT", 1L);
    log("a", "tarn", "COMMIT");
    assertFinds();
    load("a", NONE, NONE);
    assertFinds(STALE_LOAD);
  }

  @Test
  void findsACommitThatIsLoggedNeverOrTwice() {
    commit(TAG, ACKNOWLEDGED, "a");
    inspect("a", MARK, NONE, NONE);
    assertFinds(COMMIT_NOT_LOGGED);
    log("a", "w", "COMMIT");
    assertFinds();
    log("a", "w", "COMMIT");
    assertFinds(COMMIT_LOGGED_TOO_OFTEN);
  }

  @Test
  void findsACommitThatIsLoggedUnderAnotherWriter() {
    commit(APPEND, ACKNOWLEDGED, "a");
    inspect("a", NONE, MARK, MARK);
    log("a", "other", "COMMIT", 1L);
    assertFinds(COMMIT_NOT_LOGGED, COMMIT_LOGGED_TOO_OFTEN);
  }

  @Test
  void findsARefusedCommitInTheLog() {
    commit(TAG, REFUSED, "a");
    inspect("a", NONE, NONE, NONE);
    log("a", "w", "COMMIT");
    assertFinds(COMMIT_LOGGED_TOO_OFTEN);
  }

  @Test
  void allowsARowForEachBlindResendButNoSnapshotTwice() {
    history.commits().add(new Commit(TRANSACTION, "m", List.of("a"), ACKNOWLEDGED, -9, -7, "w", 1));
    inspect("a", NONE, MARK, MARK);
    log("a", "w", "COMMIT", 1L);
    log("a", "w", "COMMIT");
    assertFinds();
    log("a", "tarn", "COMMIT", 1L);
    assertFinds(COMMIT_LOGGED_TOO_OFTEN);
  }

  @Test
  void findsAGapInTheLog() {
    inspect("a", NONE, NONE, NONE);
    IntStream.range(0, 3).forEach(i -> log("a", "tarn", "COMMIT"));
    assertFinds();
    history.logs().get("a").remove(1);
    assertFinds(BROKEN_LOG);
  }
}
