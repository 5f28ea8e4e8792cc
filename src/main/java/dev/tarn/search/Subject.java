package dev.tarn.search;

import dev.tarn.access.Permission;
import dev.tarn.access.Resource;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.Namespace;
import java.util.List;
import java.util.UUID;

/**
 * A live table, view or namespace, as the database has it now.
 *
 * @param comment a namespace's; a table's is in storage
 */
record Subject(UUID id, Hit.Type type, Namespace namespace, String name, String comment) {
  boolean isNamespace() {
    return type == Hit.Type.NAMESPACE;
  }

  /**
   * In end-user mode only the bucket can tell who may read a metadata file, so nothing of one is
   * searched.
   */
  boolean hasOnlyAName() {
    return !isNamespace() && namespace.catalog().settings().actsAsCaller();
  }

  String dottedName() {
    return isNamespace() ? namespace.name().toString() : namespace.name() + "." + name;
  }

  Permission permission() {
    return isNamespace() ? Permission.NAMESPACES_GET : Permission.TABLES_GET;
  }

  Resource resource() {
    return isNamespace()
        ? namespace.resource()
        : namespace
            .resource()
            .child(Resource.Level.TABLE, Kind.valueOf(type.name()).collection(), name, List.of(id));
  }

  /** The grants that reveal it, as the index spells them. */
  List<String> scopes() {
    return resource().ancestorIds().stream().map(on -> scope(permission(), on)).toList();
  }

  static String scope(Permission permission, UUID resource) {
    return (permission == Permission.NAMESPACES_GET ? "n" : "t") + resource;
  }
}
