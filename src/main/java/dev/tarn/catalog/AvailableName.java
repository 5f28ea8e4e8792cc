package dev.tarn.catalog;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A name in a namespace in which the caller may create things, and what has that name now. */
public record AvailableName(Namespace namespace, EntryName name, @Nullable Entry occupant) {
  /** An entry to store here; fails if the name is taken. */
  public Entry newEntry(Kind kind, UUID id) {
    if (occupant != null) {
      throw kind.takenBy(occupant);
    }
    return new Entry(id, kind, namespace, name, 0, List.of(), null, Entry.Flags.NONE);
  }
}
