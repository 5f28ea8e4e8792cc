package dev.tarn.catalog;

import dev.tarn.http.Request;

/** The name of a table or view. */
public record EntryName(NamespaceName namespace, String name) {
  public EntryName {
    Names.check("table or view", name);
  }

  /** The table or view that a request's path names. */
  public static EntryName from(Request request, Kind kind) {
    return new EntryName(
        NamespaceName.from(request), request.path(kind == Kind.TABLE ? "table" : "view"));
  }

  @Override
  public String toString() {
    return namespace + "." + name;
  }
}
