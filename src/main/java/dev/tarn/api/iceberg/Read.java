package dev.tarn.api.iceberg;

import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.NamespaceName;
import dev.tarn.http.Request;
import dev.tarn.read.CatalogReader;

/**
 * A request that only reads, and so may name a catalog as of a moment. Every other request takes
 * its names from {@link CatalogName#from}, which refuses that.
 */
record Read(Request request, CatalogName catalog, CatalogReader reader) {
  static Read of(Request request, CatalogReader present) {
    AsOf asOf = AsOf.parse(request.path("catalog"));
    return new Read(
        request,
        new CatalogName(request.path("project"), asOf.name()),
        present.asOf(asOf.moment()));
  }

  NamespaceName namespace() {
    return NamespaceName.parse(catalog, request.path("namespace"));
  }

  EntryName entry(Kind kind) {
    return new EntryName(namespace(), request.path(kind == Kind.TABLE ? "table" : "view"));
  }
}
