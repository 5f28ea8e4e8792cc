package dev.tarn.maintenance.health;

import dev.tarn.http.Invalid;
import java.util.UUID;

/** A table's place in the ranking, which runs from the highest score and id down. */
public record Rank(long score, UUID entryId) {
  /** Reads what {@link #toString} wrote. No text stands for the place before the first table. */
  static Rank parse(String text) {
    if (text.isEmpty()) {
      return new Rank(Long.MAX_VALUE, new UUID(0, 0));
    }
    int colon = text.indexOf(':');
    return Invalid.refuse(
        "read the page token",
        () ->
            new Rank(
                Long.parseLong(text.substring(0, Math.max(0, colon))),
                UUID.fromString(text.substring(colon + 1))));
  }

  @Override
  public String toString() {
    return score + ":" + entryId;
  }
}
