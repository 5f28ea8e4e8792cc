package dev.tarn.api.iceberg;

import com.google.common.base.CharMatcher;
import dev.tarn.http.Json;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A warehouse or a catalog's id, with the moment that may follow it, as in {@code
 * local@2026-03-01T09:40:00Z}.
 *
 * @param moment null for the present
 */
record AsOf(String name, @Nullable Instant moment) {
  static AsOf parse(String typed) {
    int at = typed.indexOf('@');
    if (at < 0) {
      return new AsOf(typed, null);
    }
    String time =
        CharMatcher.is('/')
            .trimTrailingFrom(typed.substring(at + 1).strip())
            .replaceFirst("^(\\d{4}-\\d\\d-\\d\\d) ", "$1T")
            // URL decoding has turned the plus of an unescaped offset into a space.
            .replace(' ', '+');
    return new AsOf(typed.substring(0, at), Json.time("what follows the @ in the warehouse", time));
  }
}
