package dev.tarn.table.commit;

import static dev.tarn.access.Permission.TABLES_REGISTER;

import dev.tarn.access.Caller;
import dev.tarn.catalog.AvailableName;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.Resolver;
import dev.tarn.db.Database;
import dev.tarn.storage.Location;
import dev.tarn.table.commit.ImportMarkDao.Mark;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.jspecify.annotations.Nullable;

/**
 * Follows a table or view of another catalog, for as long as it changes only there. A mark
 * remembers the metadata file on which the two sides last agreed.
 */
public record Imports(Database database, Resolver resolver, Registrations registrations) {
  /** What an import did, or would do. */
  public enum Outcome {
    IMPORTED,
    /** It had changed at the source alone. */
    UPDATED,
    UNCHANGED,
    /** It has been changed, renamed or dropped here alone. */
    KEPT,
    /** It has changed on both sides, or another has its name. Neither is touched. */
    CONFLICT
  }

  public Outcome follow(
      Caller caller, Kind kind, EntryName name, String typedLocation, boolean validateOnly) {
    String source = Location.tidy(typedLocation);
    Catalog catalog = resolver.catalog(caller, name.namespace().catalog(), TABLES_REGISTER);
    AvailableName slot = slot(caller, catalog, name, validateOnly);
    UUID uuid = registrations.uuidIn(caller, catalog, kind, name, source);
    Mark mark = database.query(sql -> ImportMarkDao.find(sql, catalog, uuid, name)).orElse(null);
    Mark agreed = new Mark(name.toString(), source);
    Outcome outcome = compare(slot.occupant(), mark, agreed);
    Predicate<Entry> untouched =
        entry -> mark != null && entry.pointer().location().equals(mark.location());
    try {
      if (outcome == Outcome.IMPORTED || outcome == Outcome.UPDATED) {
        if (validateOnly) {
          registrations.validate(caller, kind, slot, source, untouched);
        } else {
          // The swap itself checks again, so that a commit which lands just now is not overwritten.
          registrations.register(caller, kind, name, source, untouched);
        }
      }
    } catch (AlreadyExistsException raced) {
      return Outcome.CONFLICT;
    } catch (BadRequestException refused) {
      throw outcome == Outcome.IMPORTED && mark != null
          ? new BadRequestException(
              "Cannot import %s: it was imported as %s. If it has been renamed at the source, rename it in Tarn too, and run again. %s",
              name, mark.name(), refused.getMessage())
          : refused;
    }
    if (!validateOnly && outcome != Outcome.CONFLICT && !agreed.equals(mark)) {
      database.transact(sql -> ImportMarkDao.save(sql, catalog, uuid, agreed));
    }
    return outcome;
  }

  /**
   * The mark goes by the source's UUID, so another table of the same name is never taken for a
   * later state of this one.
   */
  private static Outcome compare(@Nullable Entry here, @Nullable Mark mark, Mark source) {
    String current = here == null ? null : here.pointer().location();
    if (source.location().equals(current)) {
      return Outcome.UNCHANGED;
    }
    if (source.equals(mark)) {
      return Outcome.KEPT;
    }
    if (mark != null && mark.location().equals(current)) {
      return Outcome.UPDATED;
    }
    boolean isNew = here == null && (mark == null || !mark.name().equals(source.name()));
    return isNew ? Outcome.IMPORTED : Outcome.CONFLICT;
  }

  /** A dry run creates no namespaces, so it imagines those that are missing. */
  private AvailableName slot(Caller caller, Catalog catalog, EntryName name, boolean validateOnly) {
    try {
      return resolver.slot(caller, name, TABLES_REGISTER);
    } catch (NoSuchNamespaceException missing) {
      if (!validateOnly) {
        throw missing;
      }
      return new AvailableName(
          new Namespace(
              catalog,
              name.namespace(),
              List.of(UUID.randomUUID()),
              catalog.settings().defaultLocation()),
          name,
          null);
    }
  }
}
