package dev.tarn.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.math.Quantiles;
import dev.tarn.console.Visitor;
import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Whether the size of the lakehouse shows in what a person waits for. One request is sent at a
 * time.
 */
record Browsing(Plan plan) {
  /** The same at both sizes. */
  private static final int IN_USE = 50;

  /** A request, and something that its reply must hold for the time to count. */
  record Ask(String url, String header, String credential, String expected) {
    double millis() {
      return Scratch.unchecked(
          () -> {
            long start = System.nanoTime();
            URLConnection connection = URI.create(url).toURL().openConnection();
            connection.setRequestProperty(header, credential);
            try (InputStream in = connection.getInputStream()) {
              byte[] reply = in.readAllBytes();
              double millis = (System.nanoTime() - start) / 1e6;
              assertThat(new String(reply, UTF_8)).as(url).contains(expected);
              return millis;
            }
          });
    }
  }

  List<Row> measure() {
    try (PackagedTarn large = new PackagedTarn("browse-large", plan.jvm());
        PackagedTarn small = new PackagedTarn("browse-small", plan.jvm())) {
      return compare(
          List.of(
              Lakehouse.fill(large, large.database(), plan.tables() / 10),
              Lakehouse.fill(small, small.database(), plan.tables() / 1000)));
    }
  }

  List<Row> compare(List<Lakehouse> houses) {
    return compare(
        houses.stream().map(Lakehouse::label).toList(),
        houses.stream().map(Browsing::works).toList(),
        3);
  }

  /** Times the same works on each server, the largest first. */
  List<Row> compare(List<String> labels, List<Map<String, List<Ask>>> works, double maxRatio) {
    // All of it first: the large server's compiler has had a far longer fill to warm up on.
    works.forEach(all -> all.values().forEach(asks -> median(asks, plan.prime())));
    List<Row> rows = new ArrayList<>();
    for (String work : works.get(0).keySet()) {
      System.out.println("Measuring: " + work);
      List<Series> series =
          labels.stream().map(label -> new Series(label, new ArrayList<>())).toList();

      for (int turn = 0; turn < plan.turns(); turn++) {
        for (int house = 0; house < labels.size(); house++) {
          series.get(house).values().add(median(works.get(house).get(work), plan.duration()));
        }
      }
      rows.add(new Row(work, "p50 ms", series, Row.Target.ratioAtMost(maxRatio)));
    }
    return rows;
  }

  private static Map<String, List<Ask>> works(Lakehouse house) {
    Lake viewer = house.lake().asNew("viewer", "");
    Lake outsider = house.lake().asNew("viewer", "/namespaces/team");
    String search = "/tarn/v1/search?q=";
    Map<String, List<Ask>> works = new LinkedHashMap<>();
    works.put(
        "Search for a name",
        spread(house.tables(), i -> api(viewer, search + Lakehouse.name(i), Lakehouse.name(i))));
    works.put(
        "Search for a column of 5% of tables",
        List.of(api(viewer, search + Lakehouse.SOME_COLUMN, Lakehouse.SOME_COLUMN)));
    works.put(
        "Search for a column of every table",
        List.of(api(viewer, search + Lakehouse.COMMON_COLUMN, "\"more\":true")));
    works.put(
        "The same, by a caller who sees 20",
        List.of(api(outsider, search + Lakehouse.COMMON_COLUMN, "team.")));
    works.put(
        "Namespace page",
        List.of(
            new Ask(
                viewer.server().url() + "/console/" + viewer.prefix() + "/namespaces/ns",
                "Cookie",
                "tarn_session=" + Visitor.signedIn(viewer.server(), viewer.token()).cookie(),
                "/tables/account_")));
    works.put(
        "Five-hop graph",
        spread(
            house.pipelines(),
            i ->
                api(
                    viewer,
                    "/tarn/v1/%s/namespaces/ns/tables/%s/lineage?depth=%d"
                        .formatted(
                            viewer.prefix(), Lakehouse.stage(i, Lakehouse.HOPS, 0), Lakehouse.HOPS),
                    Lakehouse.stage(i, 0, 1))));
    return works;
  }

  private static List<Ask> spread(int count, IntFunction<Ask> ask) {
    return IntStream.range(0, IN_USE).map(i -> i * count / IN_USE).mapToObj(ask).toList();
  }

  static Ask api(Lake as, String path, String expected) {
    return new Ask(as.server().url() + path, "Authorization", "Bearer " + as.token(), expected);
  }

  private static double median(List<Ask> asks, Duration duration) {
    List<Double> times = new ArrayList<>();
    long end = System.nanoTime() + duration.toNanos();
    do {
      times.add(asks.get(times.size() % asks.size()).millis());
    } while (System.nanoTime() - end < 0);
    return Quantiles.median().compute(times);
  }
}
