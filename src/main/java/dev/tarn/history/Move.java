package dev.tarn.history;

import dev.tarn.catalog.Entry;
import dev.tarn.change.Action;
import dev.tarn.read.PastEntry;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a roll-back does to one table or view.
 *
 * @param naming a rename, a restore or a drop; null if its name stays
 * @param placed the entry under the name that it gets, with the version that it has now
 * @param holder the id of what has that name now, if anything else does
 * @param commit what a commit then changes; null if it needs none
 */
record Move(
    PastEntry entry,
    @Nullable Action naming,
    Entry placed,
    @Nullable UUID holder,
    @Nullable String commit) {
  Entry today() {
    return entry.today();
  }

  boolean changesNothing() {
    return naming == null && commit == null;
  }

  boolean leavesNamespace() {
    return naming == Action.DROP
        || (naming == Action.RENAME
            && !today().name().namespace().equals(placed.name().namespace()));
  }
}
