package dev.tarn.maintenance.compaction;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.testing.Api;
import dev.tarn.testing.Lake;
import dev.tarn.testing.TestServer;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What is due, as the route prints it. The engines' own tests run these statements. */
@Tag("slow")
class PlannerTest {
  private static final long MB = 1 << 20;
  private static final Map<String, String> MAINTAINED =
      Map.of("gcp.biglake.table-management.enabled", "true");
  private static final Schema SCHEMA =
      new Schema(
          optional(1, "id", Types.LongType.get()),
          optional(2, "city", Types.StringType.get()),
          optional(3, "at", Types.TimestampType.withZone()),
          optional(4, "price", Types.DecimalType.of(9, 2)),
          optional(5, "s", Types.StructType.of(optional(6, "a.b", Types.DateType.get()))));

  private final Lake lake = TestServer.shared().newLocalLake();
  private Table table;

  private void create(UnaryOperator<PartitionSpec.Builder> spec) {
    create("t", spec);
  }

  private void create(String name, UnaryOperator<PartitionSpec.Builder> spec) {
    table =
        lake.client()
            .createTable(
                Lake.name(name),
                SCHEMA,
                spec.apply(PartitionSpec.builderFor(SCHEMA)).build(),
                MAINTAINED);
  }

  private PartitionData partition(Object... values) {
    PartitionData partition = new PartitionData(table.spec().partitionType());
    IntStream.range(0, values.length).forEach(i -> partition.set(i, values[i]));
    return partition;
  }

  private String newPath() {
    return table.location() + "/data/" + UUID.randomUUID() + ".parquet";
  }

  private List<DataFile> files(int count, long bytes, Object... values) {
    return Stream.generate(
            () ->
                DataFiles.builder(table.spec())
                    .withPath(newPath())
                    .withPartition(partition(values))
                    .withFileSizeInBytes(bytes)
                    .withRecordCount(1000)
                    .build())
        .limit(count)
        .toList();
  }

  private List<DataFile> append(List<DataFile> files) {
    AppendFiles append = table.newFastAppend();
    files.forEach(append::appendFile);
    append.commit();
    return files;
  }

  private void delete(boolean byPosition, long rows, Object... values) {
    FileMetadata.Builder file = FileMetadata.deleteFileBuilder(table.spec());
    (byPosition ? file.ofPositionDeletes() : file.ofEqualityDeletes(1))
        .withPath(newPath())
        .withPartition(partition(values))
        .withFileSizeInBytes(1)
        .withRecordCount(rows);
    table.newRowDelta().addDeletes(file.build()).commit();
  }

  /** Commits as both engines do. */
  private void rewrite(List<DataFile> from, List<DataFile> to) {
    RewriteFiles rewrite =
        table
            .newRewrite()
            .validateFromSnapshot(table.currentSnapshot().snapshotId())
            .dataSequenceNumber(table.currentSnapshot().sequenceNumber());
    from.forEach(rewrite::deleteFile);
    to.forEach(rewrite::addFile);
    rewrite.commit();
  }

  private List<String> due(String engine) {
    JsonNode tables = lake.tarn().get("/compactions?engine=" + engine).ok().json().get("tables");
    assertThat(tables.findValuesAsText("skipped")).allMatch(String::isEmpty);
    return tables.findValues("statements").stream()
        .flatMap(JsonNode::valueStream)
        .map(JsonNode::asText)
        .toList();
  }

  private static String optimize(long below, String partitions) {
    return "ALTER TABLE \"ns\".\"t\" EXECUTE optimize(file_size_threshold => '%dB')"
            .formatted(below)
        + (partitions.isEmpty() ? "" : " WHERE \"$partition\" IN (" + partitions + ")");
  }

  private String sparkFilter() {
    return QuotingTest.sparkLiterals(due("spark").get(0)).get(1);
  }

  @Test
  void fiveSmallFilesMakeTheirPartitionDueAndLargerOnesAreLeftAlone() {
    create(spec -> spec.identity("city"));
    append(files(4, 10, "Lima"));
    append(files(9, 256 * MB, "Pune"));
    append(files(1, 200 * MB, "Oslo"));
    rewrite(append(files(1, 10, "Rome")), files(1, 200 * MB, "Rome"));
    append(files(4, 10, "Rome"));
    assertThat(due("trino")).isEmpty();

    append(files(1, 10, "Rome"));
    assertThat(due("trino")).containsExactly(optimize(MB, "'city=Rome'"));

    table.updateProperties().set("write.target-file-size-bytes", " " + 1024 * MB).commit();
    assertThat(due("trino")).containsExactly(optimize(512 * MB, "'city=Pune', 'city=Rome'"));

    table.updateProperties().set("gcp.biglake.table-management.enabled", "false").commit();
    assertThat(due("trino")).isEmpty();
    assertThat(due("trino&all=true")).hasSize(1);
  }

  @Test
  void whatAnEngineWroteIsNotDueAgainUntilNewFilesJoinIt() {
    create(spec -> spec);
    List<DataFile> small = append(files(20, 10));
    assertThat(due("trino")).containsExactly(optimize(MB, ""));

    rewrite(small, files(8, 2 * MB));
    assertThat(due("spark")).isEmpty();

    append(files(5, 10));
    assertThat(due("trino")).containsExactly(optimize(8 * MB, ""));
  }

  @Test
  void deletesCountOnceTheyApplyAndPayForTheRewrite() {
    create(spec -> spec.identity("city"));
    delete(false, 900, "Oslo");
    append(files(1, 10, "Oslo"));
    append(files(4, 500 * MB, "Lima"));
    delete(true, 399, "Lima");
    delete(true, 1, "Nowhere");
    assertThat(due("trino")).isEmpty();

    delete(true, 1, "Lima");
    assertThat(due("trino")).containsExactly(optimize(MB, "'city=Lima'"));
    assertThat(due("spark")).hasSize(2).last().asString().contains("rewrite_position_delete_files");
  }

  @Test
  void equalityDeletesThatAnEngineLeftBehindAreNotDueAgain() {
    create(spec -> spec);
    append(files(1, 10));
    List<DataFile> matching = append(files(1, 10));
    delete(false, 1);
    assertThat(due("spark")).hasSize(1);

    rewrite(matching, files(1, 9));
    assertThat(due("spark")).isEmpty();
  }

  @Test
  void anEqualityDeleteWithoutAPartitionMakesTheWholeTableDue() {
    create(spec -> spec.identity("city"));
    append(files(5, 10, "Oslo"));
    table.updateSpec().removeField("city").commit();
    delete(false, 1);
    assertThat(due("trino")).containsExactly(optimize(MB, ""));
    assertThat(due("spark")).singleElement().asString().doesNotContain("where");
  }

  @Test
  void tellsNullFromTheWordNull() {
    create(spec -> spec.identity("city"));
    append(files(6, 10, (Object) null));
    append(files(5, 10, "null"));
    assertThat(due("trino")).containsExactly(optimize(MB, "'city=null'"));
    assertThat(sparkFilter()).isEqualTo("(`city` IS NULL) OR (`city` = 'null')");
  }

  @Test
  void coversTransformsByRangesOfTheirRenamedOrNestedColumns() {
    create(
        spec ->
            spec.hour("at").month("s.a.b").truncate("id", 10).bucket("city", 4).identity("price"));
    append(files(5, 10, -1, 13, -10L, 3, new BigDecimal("-1.50")));
    table.updateSchema().renameColumn("at", "when `it` was").commit();
    assertThat(sparkFilter())
        .isEqualTo(
            "(`when ``it`` was` >= TIMESTAMP_LTZ '1969-12-31 23:00:00.000000Z'"
                + " AND `when ``it`` was` < TIMESTAMP_LTZ '1970-01-01 00:00:00.000000Z'"
                + " AND `s`.`a.b` >= DATE '1971-02-01' AND `s`.`a.b` < DATE '1971-03-01'"
                + " AND `id` >= -10 AND `id` < 0 AND `price` = -1.50BD)");
  }

  @Test
  void plansForAPartitionFieldWhoseColumnIsGone() {
    create(spec -> spec.identity("city").identity("id"));
    append(files(5, 10, "Oslo", 7L));
    table.updateSpec().removeField("city").commit();
    assertThat(due("trino")).containsExactly(optimize(MB, "'city=Oslo/id=7'"));

    table.updateSchema().deleteColumn("city").commit();
    assertThat(sparkFilter()).isEqualTo("(`id` = 7)");
  }

  @Test
  void findsEveryDuePartitionAmongMoreThanItCountsAtOnce() {
    create(spec -> spec.identity("id"));
    List<DataFile> files = new ArrayList<>();
    for (long id = 0; id < 56_000; id++) {
      files.addAll(files(id < 120 ? 5 : 1, 10, id));
    }
    append(files);
    List<String> statements = due("trino");
    assertThat(statements).hasSize(3);
    assertThat(
            Pattern.compile("id=\\d+")
                .matcher(statements.toString())
                .results()
                .map(MatchResult::group))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, 120).mapToObj(id -> "id=" + id).toList());
  }

  @Test
  void pagesPastTablesThatItMustSkipAndSaysWhy() {
    for (String name : List.of("Loud", "broken", "fine")) {
      create(name, spec -> spec);
      append(files(5, 10));
      if (name.equals("broken")) {
        lake.write(table.currentSnapshot().manifestListLocation(), "not Avro");
      }
    }
    List<String> found = new ArrayList<>();
    for (String token = ""; token != null; ) {
      Api.Response page =
          lake.tarn().get("/compactions?engine=Trino&pageSize=1&pageToken=" + token).ok();
      found.add(
          page.at("/tables/0/name")
              + ": "
              + page.at("/tables/0/skipped")
              + page.at("/tables/0/statements/0"));
      token = page.json().get("next-page-token").textValue();
    }
    assertThat(found.stream().sorted())
        .satisfiesExactly(
            loud -> assertThat(loud).startsWith("Loud: Trino reads").doesNotContain("ALTER"),
            broken -> assertThat(broken).startsWith("broken: Cannot read it"),
            fine -> assertThat(fine).startsWith("fine: ALTER TABLE"));
    lake.tarn().get("/compactions?engineCatalog=a%3Bb").refused(400, "engine's catalog");
  }
}
