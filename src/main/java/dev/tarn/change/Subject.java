package dev.tarn.change;

import dev.tarn.access.Resource;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/**
 * The catalog, namespace, table or view that a change applies to.
 *
 * @param namespace the levels of the namespace that it lies in; so for a namespace, its parent's
 */
public record Subject(Kind kind, Resource resource, List<String> namespace, String name) {
  /** The things that can change. */
  public enum Kind {
    CATALOG,
    NAMESPACE,
    TABLE,
    VIEW
  }

  public UUID id() {
    return resource.id();
  }

  UUID catalogId() {
    return resource.ancestorIds().get(1);
  }

  UUID parentId() {
    return resource.ancestorIds().get(resource.ancestorIds().size() - 2);
  }

  /** An action's name in the audit trail. Google's API deletes a catalog, and drops the rest. */
  String auditName(Action action) {
    String verb = kind == Kind.CATALOG && action == Action.DROP ? "delete" : action.verb();
    return kind.name().toLowerCase(Locale.ROOT) + "s." + verb;
  }
}
