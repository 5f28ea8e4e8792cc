package dev.tarn.maintenance.compaction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.NamespaceName;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;

/** Reads statements back by each engine's rules for strings and quoted names. */
class QuotingTest {
  private static final String SPARK_STRING = "'((?:[^'\\\\]|\\\\.)*+)'";
  private static final String SPARK_NAME = "`((?:[^`]|``)*+)`";
  private static final String TRINO_NAME = "\"((?:[^\"]|\"\")*+)\"";
  private static final List<String> PIECES =
      List.of(
          "'", "\"", "`", "\\", ";", "--", "/*", "$", "{x}", "%s", "\\u0027", ")", " ", ".", "é",
          "😀", "a");

  @Provide
  Arbitrary<String> names() {
    return text(Arbitraries.of(PIECES));
  }

  @Provide
  Arbitrary<String> values() {
    return text(
        Arbitraries.oneOf(Arbitraries.of(PIECES), Arbitraries.of("\n", "\r", "\0", "\033")));
  }

  private static Arbitrary<String> text(Arbitrary<String> pieces) {
    return pieces.list().ofMinSize(1).ofMaxSize(8).map(list -> String.join("", list));
  }

  @Property(seed = "1", tries = 500)
  void namesAndValuesStayText(
      @ForAll("names") String level,
      @ForAll("names") String table,
      @ForAll("names") String column,
      @ForAll("values") String value) {
    EntryName name =
        new EntryName(
            new NamespaceName(new CatalogName("p", "c"), List.of("-" + level)), "-" + table);
    Schema schema = new Schema(Types.NestedField.optional(1, column, Types.StringType.get()));
    PartitionSpec spec = PartitionSpec.builderFor(schema).identity(column).build();
    PartitionData values = new PartitionData(spec.partitionType());
    values.set(0, value);
    Plan.Batch batch =
        new Plan.Batch(List.of(new PartitionFiles(Partition.of(spec, values), 512, -1)));

    List<String> trino =
        groups(
            "ALTER TABLE \"c\"\\."
                + TRINO_NAME
                + "\\."
                + TRINO_NAME
                + " EXECUTE optimize\\(file_size_threshold => '1B'\\) WHERE \"\\$partition\" IN \\('([\\w%+.*=-]+)'\\)",
            TrinoStatements.optimize("c", name, batch));
    assertThat(trino.get(0).replace("\"\"", "\"")).isEqualTo("-" + level);
    assertThat(trino.get(1).replace("\"\"", "\"")).isEqualTo("-" + table);
    assertThat(URLDecoder.decode(trino.get(2), StandardCharsets.UTF_8))
        .isEqualTo(column + "=" + value);

    String spark =
        SparkStatements.rewrite(
                "", name, TableMetadata.newTableMetadata(schema, spec, "file:/t", Map.of()), batch)
            .get(0);
    assertThat(spark).doesNotContain("${", ";").doesNotContainPattern("\\p{Cc}");
    assertThat(spark.replaceAll(SPARK_STRING, "?"))
        .isEqualTo(
            "CALL system.rewrite_data_files(table => ?%s, options => map(?, ?, ?, ?))"
                .formatted(column.contains("${") ? "" : ", where => ?"));
    List<String> literals = sparkLiterals(spark);
    assertThat(groups(SPARK_NAME + "\\." + SPARK_NAME, literals.get(0)))
        .map(part -> part.replace("``", "`"))
        .containsExactly("-" + level, "-" + table);
    if (!column.contains("${")) {
      assertThat(literals.get(1)).doesNotContain("${");
      List<String> filter =
          groups("\\(" + SPARK_NAME + " = " + SPARK_STRING + "\\)", literals.get(1));
      assertThat(filter.get(0).replace("``", "`")).isEqualTo(column);
      assertThat(unescape(filter.get(1))).isEqualTo(value);
    }
  }

  static List<String> sparkLiterals(String sql) {
    return Pattern.compile(SPARK_STRING)
        .matcher(sql)
        .results()
        .map(found -> unescape(found.group(1)))
        .toList();
  }

  private static String unescape(String literal) {
    return Pattern.compile("\\\\(?:u(\\p{XDigit}{4})|(.))")
        .matcher(literal)
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(
                    escape.group(1) == null
                        ? escape.group(2)
                        : Character.toString(Integer.parseInt(escape.group(1), 16))));
  }

  private static List<String> groups(String pattern, String text) {
    Matcher whole = Pattern.compile(pattern).matcher(text);
    assertThat(whole.matches()).as(text).isTrue();
    return IntStream.rangeClosed(1, whole.groupCount()).mapToObj(whole::group).toList();
  }
}
