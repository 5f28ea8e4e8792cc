package dev.tarn.feed;

import static dev.tarn.access.Permission.NAMESPACES_GET;
import static dev.tarn.access.Permission.TABLES_GET;
import static java.util.stream.Collectors.toSet;

import dev.tarn.access.Access;
import dev.tarn.access.Caller;
import dev.tarn.access.Permission;
import dev.tarn.access.Resource;
import dev.tarn.catalog.Catalog;
import dev.tarn.change.Action;
import dev.tarn.change.LoggedChange;
import dev.tarn.change.LoggedChange.Name;
import dev.tarn.change.Subject;
import dev.tarn.db.Database;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * What one caller is told of a catalog's changes, by the grants that they hold now. They must be
 * allowed to read the subject both where the change happened and where it lies today, and they
 * learn the name of no namespace that is hidden from them.
 */
record Visibility(Database database, Access access, Caller caller) {
  List<Event> filter(Catalog catalog, List<LoggedChange> logged) {
    List<LoggedChange> changes =
        logged.stream().filter(change -> change.kind() != Subject.Kind.CATALOG).toList();
    if (changes.isEmpty()
        || (access.allows(caller, catalog.resource(), TABLES_GET)
            && access.allows(caller, catalog.resource(), NAMESPACES_GET))) {
      return changes.stream().map(Event::of).toList();
    }
    Set<UUID> subjects = changes.stream().map(LoggedChange::subjectId).collect(toSet());
    Map<UUID, LoggedChange> latest = database.query(sql -> FeedDao.latest(sql, subjects));
    return changes.stream()
        .flatMap(change -> show(change, latest.getOrDefault(change.subjectId(), change)).stream())
        .toList();
  }

  private Optional<Event> show(LoggedChange change, LoggedChange latest) {
    if (change.action() == Action.RENAME) {
      return showRename(change, latest);
    }
    return mayRead(change) && mayRead(latest)
        ? Optional.of(Event.of(change, Event.verb(change), knownName(change, latest), null))
        : Optional.empty();
  }

  /** A move out of the caller's sight is a drop to them, and a move into it is a create. */
  private Optional<Event> showRename(LoggedChange rename, LoggedChange latest) {
    Optional<LoggedChange> source =
        database.query(sql -> FeedDao.preceding(sql, rename)).filter(this::mayRead);
    if (!mayRead(rename)) {
      return source.map(from -> Event.of(rename, "drop", from.name(), null));
    }
    if (!mayRead(latest)) {
      return Optional.empty();
    }
    Name previous = source.filter(this::knowsNamespace).map(LoggedChange::name).orElse(null);
    return Optional.of(
        Event.of(
            rename, source.isPresent() ? "rename" : "create", knownName(rename, latest), previous));
  }

  /** A grant on a table follows it, but does not reveal the namespaces that it has left. */
  private Name knownName(LoggedChange change, LoggedChange latest) {
    return knowsNamespace(change) ? change.name() : latest.name();
  }

  private boolean knowsNamespace(LoggedChange change) {
    List<UUID> ids = change.ancestorIds();
    return access.reveals(
        caller, new Resource(Resource.Level.NAMESPACE, "", ids.subList(0, ids.size() - 1)));
  }

  private boolean mayRead(LoggedChange change) {
    Permission permission = change.kind() == Subject.Kind.NAMESPACE ? NAMESPACES_GET : TABLES_GET;
    return access.allows(
        caller, new Resource(permission.level(), "", change.ancestorIds()), permission);
  }
}
