package dev.tarn.maintenance.compaction;

import static java.util.stream.Collectors.joining;

import dev.tarn.table.SparkSql;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * A Spark predicate on source columns that covers some partitions. A partition field that it cannot
 * express, such as a bucket or one whose column is gone, is left out. That only widens where Spark
 * looks for small files.
 */
final class SparkFilter {
  private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();
  private static final DateTimeFormatter TIMESTAMP =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS", Locale.ROOT);
  private static final Map<String, ChronoUnit> UNITS =
      Map.of(
          "year", ChronoUnit.YEARS,
          "month", ChronoUnit.MONTHS,
          "day", ChronoUnit.DAYS,
          "hour", ChronoUnit.HOURS);

  private final Schema schema;
  private final Map<Integer, Integer> parents;

  private SparkFilter(Schema schema) {
    this.schema = schema;
    this.parents = TypeUtil.indexParents(schema.asStruct());
  }

  /** Empty if only the whole table covers them. */
  static Optional<String> of(Schema schema, List<Partition> partitions) {
    List<String> each = partitions.stream().map(new SparkFilter(schema)::cover).distinct().toList();
    return each.contains("")
        ? Optional.empty()
        : Optional.of(each.stream().collect(joining(") OR (", "(", ")")));
  }

  private String cover(Partition partition) {
    List<String> terms = new ArrayList<>();
    for (int i = 0; i < partition.spec().fields().size(); i++) {
      PartitionField field = partition.spec().fields().get(i);
      term(field, partition.values().get(i, Object.class)).ifPresent(terms::add);
    }
    return String.join(" AND ", terms);
  }

  private Optional<String> term(PartitionField field, @Nullable Object value) {
    Type type = schema.findType(field.sourceId());
    if (type == null || field.transform().isVoid()) {
      return Optional.empty();
    }
    String column = column(field.sourceId());
    String transform = field.transform().toString();
    // Spark would expand this as a variable, and a quoted name has no escapes.
    if (column.contains("${")) {
      return Optional.empty();
    }
    if (value == null) {
      return Optional.of(column + " IS NULL");
    }
    if (field.transform().isIdentity()) {
      return constant(type, value).map(constant -> column + " = " + constant);
    }
    ChronoUnit unit = UNITS.get(transform);
    if (unit != null) {
      long first = ((Number) value).longValue();
      return range(column, time(type, first, unit), time(type, first + 1, unit));
    }
    if (transform.startsWith("truncate") && value instanceof CharSequence prefix) {
      return Optional.of("startswith(" + column + ", " + SparkSql.literal(prefix.toString()) + ")");
    }
    if (transform.startsWith("truncate") && (value instanceof Integer || value instanceof Long)) {
      long first = ((Number) value).longValue();
      long next = first + Long.parseLong(transform.replaceAll("\\D", ""));
      return next < first
          ? Optional.empty()
          : range(column, constant(type, first), constant(type, next));
    }
    return Optional.empty();
  }

  private String column(int id) {
    Integer parent = parents.get(id);
    return (parent == null ? "" : column(parent) + ".")
        + SparkSql.quote(schema.findField(id).name());
  }

  private static Optional<String> range(String column, Optional<String> from, Optional<String> to) {
    return from.flatMap(
        low -> to.map(high -> column + " >= " + low + " AND " + column + " < " + high));
  }

  /** Empty for types whose equality differs between Spark and Iceberg, such as floats and UUIDs. */
  private static Optional<String> constant(Type type, Object value) {
    return switch (type.typeId()) {
      case BOOLEAN, INTEGER, LONG -> Optional.of(value.toString());
      case DECIMAL -> Optional.of(((BigDecimal) value).toPlainString() + "BD");
      case STRING -> Optional.of(SparkSql.literal(value.toString()));
      case DATE -> time(type, ((Number) value).longValue(), ChronoUnit.DAYS);
      case TIMESTAMP -> time(type, ((Number) value).longValue(), ChronoUnit.MICROS);
      default -> Optional.empty();
    };
  }

  /** A time that many units after 1970, written so that the session's time zone does not matter. */
  private static Optional<String> time(Type type, long count, ChronoUnit unit) {
    LocalDateTime time = EPOCH.plus(count, unit);
    if (time.getYear() < 1 || time.getYear() > 9999) {
      return Optional.empty();
    }
    if (type instanceof Types.TimestampType timestamp) {
      return Optional.of(
          (timestamp.shouldAdjustToUTC() ? "TIMESTAMP_LTZ '%sZ'" : "TIMESTAMP_NTZ '%s'")
              .formatted(TIMESTAMP.format(time)));
    }
    return type instanceof Types.DateType
        ? Optional.of("DATE '" + time.toLocalDate() + "'")
        : Optional.empty();
  }
}
