package dev.tarn.http;

import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Splitter;
import dev.tarn.storage.Text;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.BadRequestException;
import org.jspecify.annotations.Nullable;

/**
 * The fields that an update changes: those that its {@code updateMask} names or lies above, or
 * without a mask those that its body sets.
 */
public record FieldMask(String text) {
  public static final FieldMask NONE = new FieldMask("");

  public static FieldMask of(Request request) {
    return new FieldMask(request.query("updateMask").orElse("").strip());
  }

  /** Whether the mask has this very path. */
  public boolean names(String path) {
    return paths().contains(Json.fold(path));
  }

  /** The old wire record, with the changed fields taken from the given one. */
  public <T extends Record> T apply(T old, T given) {
    Set<String> unused = new HashSet<>(paths());
    Object merged = merge("", old, given, unused);
    if (!unused.isEmpty() && !text.equals("*")) {
      throw new BadRequestException(
          "Cannot update by the mask %s: it names a field that is not there to change. The mask takes %s.",
          Text.quote(text),
          Stream.of(old.getClass().getRecordComponents())
              .filter(field -> !field.isAnnotationPresent(OutputOnly.class))
              .map(RecordReader::name)
              .toList());
    }
    @SuppressWarnings("unchecked")
    T result = (T) merged;
    return result;
  }

  private Object merge(String prefix, Record old, @Nullable Object given, Set<String> unused) {
    List<@Nullable Object> values = new ArrayList<>();
    for (RecordComponent field : old.getClass().getRecordComponents()) {
      String path = prefix + Json.fold(RecordReader.name(field));
      Object before = read(field, old);
      Object after = given == null ? null : read(field, given);
      if (field.isAnnotationPresent(OutputOnly.class)) {
        values.add(before);
        continue;
      }
      unused.remove(path);
      if (before instanceof Record inner) {
        // A message that the mask names and the body lacks counts as an empty one.
        Object source =
            after == null && covers(path)
                ? RecordReader.REQUEST.read(MissingNode.getInstance(), inner.getClass())
                : after;
        values.add(merge(path + ".", inner, source, unused));
      } else {
        values.add((text.isEmpty() ? after != null : covers(path)) ? after : before);
      }
    }
    return RecordReader.construct(old.getClass(), values);
  }

  private boolean covers(String path) {
    return text.equals("*")
        || paths().stream().anyMatch(above -> (path + ".").startsWith(above + "."));
  }

  private List<String> paths() {
    return Splitter.on(',').omitEmptyStrings().trimResults().splitToList(Json.fold(text));
  }

  private static @Nullable Object read(RecordComponent field, Object record) {
    try {
      return field.getAccessor().invoke(record);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
