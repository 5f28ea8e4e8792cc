package dev.tarn.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.testing.Api;
import dev.tarn.testing.Deployment;
import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestPostgres;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.UUID;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tables with twenty columns and a comment each, and as many lineage edges, all made through the
 * API. The namespace {@code ns} has them all, and {@code team} twenty more.
 */
record Lakehouse(Lake lake, int tables) {
  /** Every table has the first, and about one in twenty the second. */
  static final String COMMON_COLUMN = "id";

  static final String SOME_COLUMN = "invoice_amount";
  static final int HOPS = 5;

  private static final List<String> THINGS =
      List.of(
          "account",
          "address",
          "campaign",
          "click",
          "contract",
          "coupon",
          "customer",
          "device",
          "employee",
          "invoice",
          "lead",
          "order",
          "payment",
          "product",
          "refund",
          "review",
          "session",
          "shipment",
          "store",
          "supplier",
          "ticket",
          "vendor",
          "visit",
          "warehouse");
  private static final List<String> FACTS =
      List.of(
          "amount",
          "category",
          "channel",
          "code",
          "count",
          "country",
          "currency",
          "date",
          "key",
          "name",
          "rank",
          "score",
          "status",
          "type",
          "weight");

  /** A pipeline is five jobs in a row, each from two tables to two others: twenty edges. */
  private static final int EDGES_PER_PIPELINE = 4 * HOPS;

  private static final int THREADS = 4;

  /** Returns when search has indexed it all. */
  static Lakehouse fill(Deployment tarn, String database, int tables) {
    Lakehouse house = new Lakehouse(tarn.newLocalLake().withNamespace("team"), tables);
    System.out.println("Filling a lakehouse with " + house.label());
    each(tables, i -> house.lake.create(table(i)).ok());
    each(20, i -> house.lake.api().post("/namespaces/team/tables", table(tables + i)).ok());
    each(
        house.pipelines() * HOPS,
        i -> tarn.admin().post("/api/v1/lineage", house.event(i / HOPS, i % HOPS)).ok());
    TestPostgres.connect(database)
        .useHandle(
            sql -> {
              await()
                  .atMost(Duration.ofHours(1))
                  .pollInterval(Duration.ofSeconds(1))
                  .until(
                      () ->
                          sql.select(
                                  """
 select not exists (select from change_pending) and not exists (select from job where kind like '%index')
   and (select position from change_cursor where name = 'search') = (select last_position from change_head)
 """)
                              .mapTo(Boolean.class)
                              .one());
              int edges =
                  sql.select("select count(*) from lineage_edge").mapTo(Integer.class).one();
              assertThat(edges).isEqualTo(house.pipelines() * EDGES_PER_PIPELINE);
              // Postgres would otherwise do both during the measurement.
              sql.execute("vacuum analyze");
              sql.execute("checkpoint");
            });
    return house;
  }

  String label() {
    return String.format(Locale.ROOT, "%,d tables and edges", tables);
  }

  int pipelines() {
    return tables / EDGES_PER_PIPELINE;
  }

  static String name(int table) {
    Random random = random(table);
    return pick(THINGS, random) + "_" + pick(FACTS, random) + "_" + table;
  }

  /** One of the two tables that a pipeline has after that many jobs. */
  static String stage(int pipeline, int jobs, int which) {
    return name(pipeline * EDGES_PER_PIPELINE + 2 * jobs + which);
  }

  private static ObjectNode table(int number) {
    Random random = random(-1 - number);
    ObjectNode table = Lake.table(name(number));
    ArrayNode fields = table.withArray("/schema/fields");
    Stream.generate(() -> pick(THINGS, random) + "_" + pick(FACTS, random))
        .distinct()
        .limit(19)
        .forEach(
            column ->
                fields
                    .addObject()
                    .put("id", fields.size())
                    .put("name", column)
                    .put("type", "string")
                    .put("required", false));
    table
        .putObject("properties")
        .put(
            "comment",
            "One row for each %s, by %s.".formatted(pick(THINGS, random), pick(FACTS, random)));
    return table;
  }

  private ObjectNode event(int pipeline, int job) {
    ObjectNode event =
        Api.JSON
            .createObjectNode()
            .put("eventType", "COMPLETE")
            .put("eventTime", "2026-03-01T09:40:00Z");
    event.putObject("run").put("runId", UUID.randomUUID().toString());
    event
        .putObject("job")
        .put("namespace", "nightly")
        .put("name", "pipeline" + pipeline + ".step" + job);
    for (int which = 0; which < 2; which++) {
      ObjectNode input = dataset(stage(pipeline, job, which));
      ObjectNode output = dataset(stage(pipeline, job + 1, which));
      output
          .withArray("/facets/columnLineage/fields/id/inputFields")
          .add(input.deepCopy().put("field", COMMON_COLUMN));
      event.withArray("inputs").add(input);
      event.withArray("outputs").add(output);
    }
    return event;
  }

  private ObjectNode dataset(String table) {
    return Api.JSON
        .createObjectNode()
        .put("namespace", "bl://" + lake.prefix())
        .put("name", "ns." + table);
  }

  /** Neighbouring seeds would give like first values. */
  private static Random random(int seed) {
    return new Random(seed * 0x9E3779B97F4A7C15L);
  }

  private static String pick(List<String> words, Random random) {
    return words.get(random.nextInt(words.size()));
  }

  private static void each(int count, IntConsumer task) {
    Scratch.inParallel(
        THREADS,
        thread -> {
          IntStream.iterate(thread, i -> i < count, i -> i + THREADS).forEach(task);
          return thread;
        });
  }
}
