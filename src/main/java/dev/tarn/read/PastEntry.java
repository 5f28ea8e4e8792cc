package dev.tarn.read;

import static dev.tarn.access.Permission.TABLES_LIST;

import dev.tarn.access.Access;
import dev.tarn.access.Caller;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.EntryName;
import dev.tarn.change.Pointer;
import org.jspecify.annotations.Nullable;

/**
 * A table or view as the change log had it at some position, and what has become of it.
 *
 * @param then null if it was made later
 * @param today under its present name, or its last. Access goes by this, never by where it was.
 */
public record PastEntry(@Nullable Then then, Entry today, Entry.State state) {
  /** Its name and pointer at that position; if it was not live, the last that it had had. */
  public record Then(EntryName name, Pointer pointer, boolean live) {}

  public boolean isLive() {
    return state == Entry.State.LIVE;
  }

  /** One that has been dropped shows to those who would find it in the list of dropped tables. */
  public boolean isVisibleTo(Caller caller, Access access) {
    return isLive()
        ? access.reveals(caller, today.resource())
        : access.allows(caller, today.namespace().resource(), TABLES_LIST);
  }
}
