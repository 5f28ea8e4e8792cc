package dev.tarn.table.policy;

import static dev.tarn.table.SparkSql.literal;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.catalog.Entry;
import dev.tarn.storage.Text;
import dev.tarn.table.SparkSql;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.JsonUtil;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/** Says what fills a table's metadata.json, and the Spark statement that frees the room. */
public final class SizeAdvice {
  private static final String RUN = "run this in Spark, with this catalog as the current one:\n";
  private static final DateTimeFormatter TIMESTAMP =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private final Entry table;
  private final @Nullable TableMetadata current;
  private final TableMetadata next;
  private final JsonNode json;
  private final int total;

  private SizeAdvice(Entry table, @Nullable TableMetadata current, TableMetadata next) {
    this.table = table;
    this.current = current;
    this.next = next;
    this.json = JsonUtil.parse(TableMetadataParser.toJson(next), node -> node);
    this.total = bytes(json);
  }

  /** Advice for a table whose next metadata is too large; {@code current} is null for a new one. */
  public static String of(Entry table, @Nullable TableMetadata current, TableMetadata next) {
    return new SizeAdvice(table, current, next).advice();
  }

  private String advice() {
    int snapshots = bytes("snapshots", "snapshot-log", "statistics", "partition-statistics");
    int schemas = bytes("schemas", "partition-specs", "sort-orders");
    int properties = bytes("properties");
    int log = bytes("metadata-log");
    int refs = bytes("refs");
    int largest = Collections.max(List.of(snapshots, schemas, properties, log, refs));
    if (largest == snapshots) {
      return share(next.snapshots().size(), "snapshots", snapshots) + expireSnapshots(snapshots);
    }
    if (largest == schemas) {
      return share(next.schemas().size(), "schemas", schemas) + expireSchemas();
    }
    if (largest == properties) {
      return share(next.properties().size(), "properties", properties) + unsetLargestProperty();
    }
    if (largest == refs) {
      return share(next.refs().size(), "branches and tags", refs)
          + "Drop those that you no longer need.";
    }
    return share(next.previousFiles().size(), "metadata log entries", log)
        + "To keep only the last, "
        + RUN
        + "ALTER TABLE "
        + identifier()
        + " SET TBLPROPERTIES ('write.metadata.previous-versions-max' = '1')";
  }

  private String share(int count, String what, int bytes) {
    return String.format(Locale.ROOT, "Its %,d %s take %d%%. ", count, what, 100L * bytes / total);
  }

  private String expireSnapshots(int snapshotBytes) {
    if (current == null || current.snapshots().size() < 2) {
      return "Commit fewer snapshots at once, with shorter summaries.";
    }
    List<Snapshot> newestFirst =
        current.snapshots().stream()
            .sorted(Comparator.comparingLong(Snapshot::timestampMillis).reversed())
            .toList();
    // Fill half of the room that snapshots can have, so that the limit is not met again at once.
    long room =
        ((long) table.catalog().settings().maxMetadataBytes() - (total - snapshotBytes)) / 2;
    int overhead = (snapshotBytes - bytes("snapshots")) / next.snapshots().size();
    int keep = 0;
    do {
      room -= SnapshotParser.toJson(newestFirst.get(keep++), false).length() + overhead;
    } while (room > 0 && keep < newestFirst.size() - 1);
    // Spark's own default keeps five days, which may be every snapshot; so both bounds are given.
    return "%sTo keep the newest %d, and what tags and branches hold, %s%s"
        .formatted(
            enableExpiry(current),
            keep,
            RUN,
            expire(newestFirst.get(keep).timestampMillis() + 1, keep, ""));
  }

  private String expireSchemas() {
    if (current == null || current.schemas().size() < 2) {
      return "Use fewer columns, or shorter comments on them.";
    }
    return enableExpiry(current)
        + "To keep only the newest snapshot and the schemas still in use, "
        + RUN
        + expire(current.lastUpdatedMillis() + 1, 1, ", clean_expired_metadata => true");
  }

  private String enableExpiry(TableMetadata metadata) {
    return PropertyUtil.propertyAsBoolean(metadata.properties(), TableProperties.GC_ENABLED, true)
        ? ""
        : "Nothing can expire until you set 'gc.enabled' = 'true' on the table. ";
  }

  private String expire(long olderThanMillis, int keep, String options) {
    return "CALL system.expire_snapshots(table => %s, older_than => TIMESTAMP '%s', retain_last => %d%s)"
        .formatted(
            literal(identifier()),
            TIMESTAMP.format(Instant.ofEpochMilli(olderThanMillis)),
            keep,
            options);
  }

  private String unsetLargestProperty() {
    Map.Entry<String, String> largest =
        Collections.max(
            next.properties().entrySet(),
            Comparator.comparingInt(each -> each.getKey().length() + each.getValue().length()));
    if (current == null || !largest.getValue().equals(current.properties().get(largest.getKey()))) {
      return "Shorten the largest, " + Text.quote(largest.getKey()) + ", or leave it out.";
    }
    return "To remove the largest, "
        + RUN
        + "ALTER TABLE "
        + identifier()
        + " UNSET TBLPROPERTIES ("
        + literal(largest.getKey())
        + ")";
  }

  private String identifier() {
    return SparkSql.identifier(table.name());
  }

  private int bytes(String... fields) {
    return Stream.of(fields).mapToInt(field -> bytes(json.path(field))).sum();
  }

  private static int bytes(JsonNode node) {
    return node.toString().getBytes(UTF_8).length;
  }
}
