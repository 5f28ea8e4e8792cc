package dev.tarn.bench;

import static java.util.stream.Collectors.joining;

import com.sun.management.OperatingSystemMXBean;
import dev.tarn.testing.Api;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestPostgres;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The figures of one run, and what they were measured on. */
record Report(String machine, String settings, List<Row> rows) {
  static Report start(Plan plan) throws IOException {
    var system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    String postgres =
        TestPostgres.connect(TestPostgres.newDatabase())
            .withHandle(
                sql ->
                    sql.select(
                            """
                            select format('Postgres %s with fsync %s and synchronous_commit %s',
                              current_setting('server_version'), current_setting('fsync'),
                              current_setting('synchronous_commit'))
                            """)
                        .mapTo(String.class)
                        .one());
    return new Report(
        "%s on %d %s cores with %d GB, files on %s, JDK %s, %s."
            .formatted(
                system.getName(),
                system.getAvailableProcessors(),
                system.getArch(),
                Math.round(system.getTotalMemorySize() / 0x1p30),
                Files.getFileStore(Scratch.folder()).type(),
                System.getProperty("java.version"),
                postgres),
        "%d connections; %d turns of %d ms, each after %d ms of warm-up, and %d ms before the first (half that against a peer).%s"
            .formatted(
                plan.connections(),
                plan.turns(),
                plan.duration().toMillis(),
                plan.warmup().toMillis(),
                plan.prime().toMillis(),
                plan.jvm().isBlank() ? "" : " Tarn ran with `" + plan.jvm() + "`."),
        new ArrayList<>());
  }

  /** Writes the files anew, so that a part that fails loses none of the parts before it. */
  void add(List<Row> more) throws IOException {
    more.forEach(row -> System.out.println(line(row)));
    rows.addAll(more);
    Files.writeString(Plan.OUTPUT.resolve("results.md"), markdown());
    Files.writeString(Plan.OUTPUT.resolve("rates.svg"), Plot.of(rows));
    Api.JSON
        .writerWithDefaultPrettyPrinter()
        .writeValue(Plan.OUTPUT.resolve("results.json").toFile(), this);
  }

  String markdown() {
    return """
        %s
        %s
        Figures are medians, with the lowest and highest turn in brackets.

        | Work | Figure | Tarn | Against | Ratio | Target | Result |
        |---|---|---|---|---|---|---|
        %s
        """
        .formatted(machine, settings, rows.stream().map(Report::line).collect(joining("\n")));
  }

  private static String line(Row row) {
    Row.Target target = row.target();
    return "| %s | %s | %s | %s | %s | %s | %s |"
        .formatted(
            row.work(),
            row.unit(),
            cell(row.series().get(0)),
            row.series().stream().skip(1).map(Report::cell).collect(joining("; ")),
            row.ratio() == null ? "" : number(row.ratio()) + "×",
            target == null
                ? ""
                : (target.atLeast() ? "≥ " : "≤ ")
                    + number(target.bound())
                    + (target.onRatio() ? "×" : ""),
            row.met() == null ? "" : row.met() ? "met" : "**missed**");
  }

  private static String cell(Series series) {
    return (series.of().equals("Tarn") ? "" : series.of() + ": ")
        + number(series.median())
        + (series.min() == series.max()
            ? ""
            : " (" + number(series.min()) + "–" + number(series.max()) + ")");
  }

  static String number(double value) {
    String pattern = value >= 100 ? "#,##0" : value >= 10 ? "0.#" : "0.##";
    return new DecimalFormat(pattern, DecimalFormatSymbols.getInstance(Locale.ROOT)).format(value);
  }
}
