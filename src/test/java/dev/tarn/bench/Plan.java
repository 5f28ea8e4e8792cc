package dev.tarn.bench;

import com.google.common.base.Splitter;
import dev.tarn.cli.bench.BenchCommand;
import dev.tarn.cli.bench.Workload;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What to measure, from the system properties {@code bench.NAME}.
 *
 * @param parts workloads of {@code tarn bench}, and the other measurements
 * @param baseline false to measure Tarn alone
 * @param tunedBaseline true to give the baseline Tarn's collector, and files without Hadoop
 * @param prime how long each workload runs on each server before the first turn, for the compiler
 * @param warmup how long it runs before each turn
 * @param tables the size of the large catalog, of which the small one is 1% and the list 10%; the
 *     lakehouses to browse are 10% and 0.1%
 * @param files the size of the large table to collect, of which the small one is 10%
 * @param jvm further flags for Tarn's JVM
 * @param nessie the home of a JDK, 21 or later, to measure Nessie on
 */
record Plan(
    List<String> parts,
    boolean baseline,
    boolean tunedBaseline,
    int turns,
    int connections,
    Duration prime,
    Duration warmup,
    Duration duration,
    int tables,
    int files,
    String jvm,
    Optional<String> nessie) {
  static final Path OUTPUT = Path.of("target/bench").toAbsolutePath();

  private static final String WORKLOADS = "load-1,load-100,load-1000,commit,append,append-shared";
  private static final String OTHERS =
      "vended,federated,round-trips,scale,unpaged,browse,collect,events,start,nessie";

  static Plan fromProperties() {
    List<String> parts = split(property("parts", WORKLOADS + "," + OTHERS));
    List<String> known =
        Stream.concat(Arrays.stream(Workload.values()).map(String::valueOf), split(OTHERS).stream())
            .toList();
    if (!known.containsAll(parts)) {
      throw new IllegalArgumentException("Cannot use bench.parts: it takes some of " + known);
    }
    return new Plan(
        parts,
        Boolean.parseBoolean(property("baseline", "true")),
        Boolean.parseBoolean(property("tunedBaseline", "false")),
        Integer.parseInt(property("turns", "3")),
        Integer.parseInt(property("connections", "16")),
        time("prime", "10s"),
        time("warmup", "500ms"),
        time("duration", "3s"),
        Integer.parseInt(property("tables", "1000000")),
        Integer.parseInt(property("files", "1000000")),
        property("jvm", ""),
        Optional.ofNullable(property("nessie", null)));
  }

  List<Workload> workloads() {
    return parts.stream().flatMap(part -> Workload.named(part).stream()).toList();
  }

  private static List<String> split(String list) {
    return Splitter.on(',').trimResults().omitEmptyStrings().splitToList(list);
  }

  private static Duration time(String name, String fallback) {
    return BenchCommand.time("bench." + name, property(name, fallback));
  }

  private static String property(String name, String fallback) {
    return System.getProperty("bench." + name, fallback);
  }
}
