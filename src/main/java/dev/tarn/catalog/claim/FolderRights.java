package dev.tarn.catalog.claim;

import static dev.tarn.access.Permission.NAMESPACES_CREATE;
import static dev.tarn.access.Permission.TABLES_CREATE;
import static dev.tarn.access.Permission.TABLES_LIST;
import static dev.tarn.access.Permission.TABLES_REGISTER;
import static dev.tarn.access.Permission.TABLES_UPDATE_DATA;
import static java.util.Objects.requireNonNullElse;

import dev.tarn.access.Access;
import dev.tarn.access.Caller;
import dev.tarn.access.Permission;
import dev.tarn.access.Resource;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.claim.ClaimDao.Overlap;
import dev.tarn.storage.Location;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * Who has a say over a folder. It belongs to the innermost namespace whose location contains it,
 * and else to the catalog; a dropped table's folder also belongs to those who could restore the
 * table.
 */
public record FolderRights(Access access) {
  /**
   * Checks the location of a namespace that is being created or moved.
   *
   * @param moved the namespace where it is now; null for a new one
   */
  public void checkNamespaceLocation(
      Handle sql,
      Caller caller,
      Catalog catalog,
      @Nullable Namespace parent,
      @Nullable Namespace moved,
      Location location) {
    List<Location> allowed = catalog.settings().locations();
    if (!location.isInAny(allowed)) {
      throw new BadRequestException(
          "Cannot use location %s: it lies outside the catalog's locations. Use one under %s.",
          location, allowed);
    }
    if (moved != null && moved.location().contains(location)) {
      requireSay(sql, caller, moved, location, NAMESPACES_CREATE);
    } else {
      if (moved != null) {
        // The namespace's admins could register whatever lies at its new location.
        requireRegister(
            caller,
            parent == null ? catalog.resource() : parent.resource(),
            location,
            "lies outside the namespace's present location");
      }
      if (parent != null) {
        requireSay(sql, caller, parent, location, NAMESPACES_CREATE);
      }
    }
    if (ClaimDao.isClaimed(sql, location, false)) {
      throw new BadRequestException(
          "Cannot use location %s: it belongs to a table or view. Choose another.", location);
    }
    // A table cannot be restored while a namespace lies in its folder.
    ClaimDao.around(sql, location)
        .forEach(claim -> requireRestore(caller, catalog, claim, location));
  }

  /** Checks that a table or view of the namespace may name the folder, or a file. */
  void requireSay(Handle sql, Caller caller, Namespace namespace, Location folder) {
    requireSay(sql, caller, namespace, folder, TABLES_CREATE);
  }

  private void requireSay(
      Handle sql, Caller caller, Namespace namespace, Location folder, Permission toCreate) {
    Resource catalog = namespace.catalog().resource();
    if (access.allows(caller, catalog, TABLES_REGISTER)) {
      return;
    }
    if (!namespace.location().contains(folder)) {
      throw needsRegister(
          caller,
          catalog,
          folder,
          "lies outside its namespace's location, " + namespace.location());
    }
    UUID own = namespace.id();
    if (ClaimDao.innermostNamespaces(sql, folder).stream()
        .noneMatch(owner -> owner.id().equals(own) || access.allows(caller, owner, toCreate))) {
      throw needsRegister(caller, catalog, folder, "lies in another namespace's location");
    }
  }

  /** Taking a released claim opens what its table left behind, and ends the table's undo. */
  void requireRestore(Caller caller, Catalog catalog, Overlap claim, Location folder) {
    Resource home = requireNonNullElse(claim.home(), catalog.resource());
    if (!access.allows(caller, home, TABLES_LIST)
        || !access.allows(caller, home, TABLES_UPDATE_DATA)) {
      throw new ForbiddenException(
          "Cannot use location %s: it overlaps that of a dropped table or view, and %s lacks the"
              + " permissions %s and %s where that was. Choose another, or leave it out.",
          folder, caller, TABLES_LIST, TABLES_UPDATE_DATA);
    }
  }

  private void requireRegister(Caller caller, Resource on, Location folder, String reason) {
    if (!access.allows(caller, on, TABLES_REGISTER)) {
      throw needsRegister(caller, on, folder, reason);
    }
  }

  static ForbiddenException needsRegister(
      Caller caller, Resource on, Location folder, String reason) {
    return new ForbiddenException(
        "Cannot use location %s: it %s, and %s lacks the permission %s on %s. Choose another, or leave it out.",
        folder, reason, caller, TABLES_REGISTER, on.name());
  }
}
