package dev.tarn.bench;

import dev.tarn.bench.Row.Target;
import dev.tarn.testing.TestPostgres;
import java.util.ArrayList;
import java.util.List;

/** The time from launch to the first answer, on a Postgres that is running. */
record Starts(Plan plan) {
  List<Row> measure() {
    String tarnDatabase = TestPostgres.newDatabase();
    String baselineDatabase = TestPostgres.newDatabase();
    List<Double> tarn = new ArrayList<>();
    List<Double> baseline = new ArrayList<>();
    for (int turn = 0; turn <= plan.turns(); turn++) {
      try (PackagedTarn server = new PackagedTarn("start", plan.jvm(), tarnDatabase)) {
        tarn.add((double) server.jvm().startTime().toMillis());
      }
      if (plan.baseline()) {
        try (Jvm jvm = new Baseline(baselineDatabase, Comparisons.store()).plain().jvm()) {
          baseline.add((double) jvm.startTime().toMillis());
        }
      }
    }
    // The first start creates the schema, and is left out.
    List<Series> series = new ArrayList<>();
    series.add(new Series("Tarn", tarn.subList(1, tarn.size())));
    if (plan.baseline()) {
      series.add(new Series("baseline", baseline.subList(1, baseline.size())));
    }
    return List.of(new Row("Start to ready", "ms", series, Target.ratioAtMost(2)));
  }
}
