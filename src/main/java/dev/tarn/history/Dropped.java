package dev.tarn.history;

import dev.tarn.access.Resource;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Kind;
import dev.tarn.change.Pointer;
import dev.tarn.storage.Location;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/**
 * A table or view that was dropped without purge, and can be restored.
 *
 * @param home whose grants cover it: its namespace, or its catalog if that is gone too
 */
public record Dropped(
    UUID id,
    Kind kind,
    List<String> levels,
    String name,
    Resource home,
    long version,
    List<Location> claims,
    Pointer pointer,
    Entry.Flags flags,
    String member,
    Instant time) {}
