package dev.tarn.profile;

import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.NaNUtil;
import org.jspecify.annotations.Nullable;

/** Adds up one column's statistics over data files, any of which may lack them. */
final class ColumnTally {
  /** Iceberg's writers truncate bounds to this length, unless the table says otherwise. */
  private static final int USUAL_CUT = 16;

  private final int id;
  private final String name;
  private final Type.PrimitiveType type;
  private final Comparator<Object> order;
  private final String metricsMode;

  private @Nullable Long nulls;
  private @Nullable Long bytes;
  private @Nullable Object min;
  private @Nullable Object max;
  private boolean lacksNulls;
  private boolean lacksBounds;
  private boolean lacksBytes;
  private boolean hasNaN;

  private ColumnTally(TableMetadata table, Types.NestedField field) {
    id = field.fieldId();
    name = table.schema().findColumnName(id);
    type = field.type().asPrimitiveType();
    // Parquet orders UUIDs by their unsigned bytes, as their text sorts; Iceberg's comparator is
    // signed.
    order =
        type.typeId() == Type.TypeID.UUID
            ? Comparator.comparing(Object::toString)
            : Comparators.forType(type);
    metricsMode =
        table.property(
            TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + name,
            table.property(TableProperties.DEFAULT_WRITE_METRICS_MODE, ""));
  }

  /** One for each field that holds values, in the schema's order. */
  static List<ColumnTally> of(TableMetadata table) {
    return leaves(table.schema().columns()).map(field -> new ColumnTally(table, field)).toList();
  }

  private static Stream<Types.NestedField> leaves(List<Types.NestedField> fields) {
    return fields.stream()
        .flatMap(
            field ->
                field.type().isNestedType()
                    ? leaves(field.type().asNestedType().fields())
                    : Stream.of(field));
  }

  void add(DataFile file) {
    if (file.recordCount() == 0) {
      return;
    }
    Long fileNulls = own(file.nullValueCounts());
    Long fileBytes = own(file.columnSizes());
    long nans = Objects.requireNonNullElse(own(file.nanValueCounts()), 0L);
    lacksNulls |= fileNulls == null;
    lacksBytes |= fileBytes == null;
    hasNaN |= nans > 0;
    nulls = sum(nulls, fileNulls);
    bytes = sum(bytes, fileBytes);
    Object lower = decode(own(file.lowerBounds()));
    Object upper = decode(own(file.upperBounds()));
    if (lower != null && (min == null || order.compare(lower, min) < 0)) {
      min = lower;
    }
    if (upper != null && (max == null || order.compare(upper, max) > 0)) {
      max = upper;
    }
    boolean hasNoValue =
        fileNulls != null && Objects.equals(own(file.valueCounts()), fileNulls + nans);
    lacksBounds |= (lower == null || upper == null) && !hasNoValue;
  }

  /**
   * The column's figures. {@code whole} is true if the files that were added hold exactly the
   * table's rows.
   */
  Profile.Column result(boolean whole) {
    return new Profile.Column(
        name,
        type.toString(),
        nulls,
        show(min),
        show(max),
        bytes,
        whole && !lacksNulls,
        whole && !lacksBounds && !mayBeTruncated());
  }

  String name() {
    return name;
  }

  boolean lacksStatistics() {
    return lacksNulls || lacksBounds || lacksBytes;
  }

  boolean hasNaN() {
    return hasNaN;
  }

  /** Manifests do not mark a truncated bound, so this guesses from its length. */
  boolean mayBeTruncated() {
    return (type.typeId() == Type.TypeID.STRING || type.typeId() == Type.TypeID.BINARY)
        && Stream.of(min, max)
            .filter(Objects::nonNull)
            .mapToLong(
                bound ->
                    bound instanceof ByteBuffer binary
                        ? binary.remaining()
                        : bound.toString().codePoints().count())
            .anyMatch(
                length ->
                    length == USUAL_CUT
                        || metricsMode.strip().equalsIgnoreCase("truncate(" + length + ")"));
  }

  private <T> @Nullable T own(@Nullable Map<Integer, T> byField) {
    return byField == null ? null : byField.get(id);
  }

  private static @Nullable Long sum(@Nullable Long total, @Nullable Long more) {
    return more == null ? total : Long.valueOf(more + Objects.requireNonNullElse(total, 0L));
  }

  /** A bound that cannot be read as the column's type counts as missing. */
  private @Nullable Object decode(@Nullable ByteBuffer bound) {
    try {
      Object value = bound == null ? null : Conversions.fromByteBuffer(type, bound);
      return NaNUtil.isNaN(value) ? null : value;
    } catch (RuntimeException malformed) {
      return null;
    }
  }

  private @Nullable String show(@Nullable Object value) {
    return value == null ? null : Transforms.identity().toHumanString(type, value);
  }
}
