package dev.tarn.bench;

import static dev.tarn.testing.Deployment.GOOGLE;
import static org.apache.iceberg.TableProperties.COMMIT_MAX_RETRY_WAIT_MS;
import static org.apache.iceberg.TableProperties.COMMIT_NUM_RETRIES;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import dev.tarn.bench.Fleet.Run;
import dev.tarn.bench.Row.Target;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Commits by Iceberg's own client, with its retries and its calls to storage. Every run has new
 * tables.
 *
 * @param fleets Tarn's, then the baseline's
 */
record ClientCommits(Plan plan, List<Fleet> fleets) {
  private static final Duration LATENCY = Duration.ofMillis(30);

  /**
   * With Tarn's own 20 retries, some of the baseline's commits would fail, and so end its run
   * sooner.
   */
  private static final Map<String, String> PATIENT =
      Map.of(COMMIT_NUM_RETRIES, "100", COMMIT_MAX_RETRY_WAIT_MS, "2000");

  /** Has the compilers of client and servers see the work, with no latency. */
  static ClientCommits warmedUp(Plan plan, List<Fleet> fleets) {
    // The client would log a stack trace for each conflict.
    ((Logger) LoggerFactory.getLogger("org.apache.iceberg")).setLevel(Level.OFF);
    for (Fleet fleet : fleets) {
      fleet.append(tables(fleet, plan.connections()), plan.connections(), plan.writers());
      fleet.setProperties(fleet.newTable(Map.of()), 4 * plan.writers());
    }
    return new ClientCommits(plan, fleets);
  }

  /** Iceberg's server sets no retry properties, so one run of it stands against both of Tarn's. */
  List<Row> defaultWriters() {
    int writers = 2 * plan.writers();
    Function<Fleet, Run> onNewTable = fleet -> fleet.append(tables(fleet, 1), writers, 3);
    List<Lane> asCreated =
        fleets.stream().map(fleet -> new Lane(fleet, List.of(onNewTable.apply(fleet)))).toList();
    Table bare = tarn().newTable(Map.of());
    bare.updateProperties().remove(COMMIT_NUM_RETRIES).remove(COMMIT_MAX_RETRY_WAIT_MS).commit();
    List<Lane> without = withTarns(tarn().append(List.of(bare), writers, 3), asCreated);
    String work = writers + " default writers, ";
    return Stream.concat(
            rows(work + "new table", asCreated, null, Target.atMost(0)),
            rows(work + "no retry properties", without, null, Target.ratioAtMost(0.99)))
        .toList();
  }

  List<Row> oneBusyTable() {
    List<Lane> lanes =
        fleets.stream()
            .map(
                fleet ->
                    new Lane(fleet, List.of(crowd(fleet, fleet == tarn() ? Map.of() : PATIENT))))
            .toList();
    List<Lane> rebased =
        withTarns(crowd(tarn(), Map.of("tarn.commit.rebase-appends", "true")), lanes);
    String work = "30 ms: " + plan.writers() + " writers, 1 table";
    return Stream.concat(
            rows(work, lanes, Target.ratioAtLeast(1.5), Target.atMost(0)),
            rows(work + ", rebased", rebased, Target.ratioAtLeast(10), Target.atMost(0)))
        .toList();
  }

  private Run crowd(Fleet fleet, Map<String, String> properties) {
    List<Table> table = List.of(fleet.newTable(properties));
    return delayed(() -> fleet.append(table, plan.writers(), 4));
  }

  List<Row> withoutConflicts() {
    int many = plan.connections();
    return Stream.of(
            inTurns(
                "30 ms: append, 1 writer", 1.34, 1, (fleet, tables) -> fleet.append(tables, 1, 10)),
            inTurns(
                "30 ms: append, " + many + " tables",
                1.15,
                many,
                (fleet, tables) -> fleet.append(tables, many, 8)),
            inTurns(
                "30 ms: property commit, 1 writer",
                2.5,
                1,
                (fleet, tables) -> fleet.setProperties(tables.get(0), 20)))
        .flatMap(rows -> rows)
        .toList();
  }

  private Stream<Row> inTurns(
      String work, double ratio, int tableCount, BiFunction<Fleet, List<Table>, Run> run) {
    List<Lane> lanes = fleets.stream().map(fleet -> new Lane(fleet, new ArrayList<>())).toList();
    for (int turn = 0; turn < plan.turns(); turn++) {
      for (Lane lane : lanes) {
        List<Table> tables = tables(lane.fleet(), tableCount);
        lane.runs().add(delayed(() -> run.apply(lane.fleet(), tables)));
      }
    }
    return rows(work, lanes, Target.ratioAtLeast(ratio), Target.atMost(0));
  }

  private static Run delayed(Supplier<Run> run) {
    GOOGLE.setStorageLatency(LATENCY);
    try {
      return run.get();
    } finally {
      GOOGLE.setStorageLatency(Duration.ZERO);
    }
  }

  private record Lane(Fleet fleet, List<Run> runs) {
    Series rates() {
      return new Series(fleet.name(), runs.stream().map(Run::perSecond).toList());
    }

    Series failures() {
      return new Series(fleet.name(), runs.stream().mapToDouble(Run::failed).sum());
    }
  }

  private static Stream<Row> rows(
      String work, List<Lane> lanes, @Nullable Target rate, Target failures) {
    // Where commits are given up, the rate says little.
    String unit = rate == null ? "acknowledged a second" : "per second";
    return Stream.of(
        new Row(work, unit, lanes.stream().map(Lane::rates).toList(), rate),
        new Row(work, "failed commits", lanes.stream().map(Lane::failures).toList(), failures));
  }

  private List<Lane> withTarns(Run run, List<Lane> lanes) {
    return Stream.concat(Stream.of(new Lane(tarn(), List.of(run))), lanes.stream().skip(1))
        .toList();
  }

  private Fleet tarn() {
    return fleets.get(0);
  }

  private static List<Table> tables(Fleet fleet, int count) {
    return Stream.generate(() -> fleet.newTable(Map.of())).limit(count).toList();
  }
}
