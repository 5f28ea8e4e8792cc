package dev.tarn.access;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.tarn.db.Database;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.iceberg.exceptions.ForbiddenException;

/**
 * Decides whether a caller holds a permission on a resource. Every access check goes through it.
 */
public final class Access {
  /** How long a process may go on using a grant or a secret that another process has revoked. */
  public static final Duration MAX_STALENESS = Duration.ofMillis(500);

  private final LoadingCache<Set<String>, Grants> grants;

  public Access(Database database) {
    grants =
        Caffeine.newBuilder()
            .expireAfterWrite(MAX_STALENESS)
            .maximumSize(10_000)
            .build(memberships -> database.query(sql -> GrantDao.of(sql, memberships)));
  }

  public boolean allows(Caller caller, Resource resource, Permission permission) {
    return caller.isAdministrator()
        || grants.get(caller.memberships()).any(resource, permission::equals);
  }

  /**
   * Whether the caller may learn that the resource exists: they hold something on it or inside it.
   */
  public boolean reveals(Caller caller, Resource resource) {
    if (caller.isAdministrator()) {
      return true;
    }
    Grants held = grants.get(caller.memberships());
    return held.containers().contains(resource.id())
        || held.any(resource, permission -> permission.level().compareTo(resource.level()) >= 0);
  }

  public boolean hasAnyGrant(Caller caller) {
    return caller.isAdministrator() || !grants.get(caller.memberships()).permissions().isEmpty();
  }

  public void require(Caller caller, Resource resource, Permission permission) {
    if (!allows(caller, resource, permission)) {
      throw new ForbiddenException(
          "%s lacks the permission %s on %s. Ask for a role that has it.",
          caller, permission, resource.name());
    }
  }

  /** Makes a change of grants apply at once in this process. */
  public void grantsChanged() {
    grants.invalidateAll();
  }

  /**
   * Refuses everyone but the server's administrator. The action completes the sentence "Only the
   * server's administrator may ...".
   */
  public static void requireAdministrator(Caller caller, String action) {
    if (!caller.isAdministrator()) {
      throw new ForbiddenException(
          "Only the server's administrator may %s; this is %s.", action, caller);
    }
  }

  /**
   * The ids of the resources on which the caller is granted the permission, for a query to filter
   * by. A grant also covers everything inside its resource. Absent for the administrator, who holds
   * the permission everywhere.
   */
  public Optional<Set<UUID>> scopes(Caller caller, Permission permission) {
    return caller.isAdministrator()
        ? Optional.empty()
        : Optional.of(
            grants.get(caller.memberships()).permissions().entrySet().stream()
                .filter(grant -> grant.getValue().contains(permission))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet()));
  }
}
