package dev.tarn.catalog;

import dev.tarn.http.ApiException;
import java.util.function.Function;

/** Where a name leads: to something that Tarn keeps, or into a federated catalog. */
public sealed interface Resolved<T> {
  /** A catalog, namespace, table or view that Tarn keeps, and that the caller may see. */
  record Local<T>(T found) implements Resolved<T> {
    @Override
    public <R> R match(Function<T, R> ifLocal, Function<Catalog, R> ifRemote) {
      return ifLocal.apply(found);
    }
  }

  /** The caller may see this federated catalog. Only its remote knows whether the name exists. */
  record Remote<T>(Catalog catalog) implements Resolved<T> {
    @Override
    public <R> R match(Function<T, R> ifLocal, Function<Catalog, R> ifRemote) {
      return ifRemote.apply(catalog);
    }
  }

  <R> R match(Function<T, R> ifLocal, Function<Catalog, R> ifRemote);

  static Resolved<Catalog> of(Catalog catalog) {
    return catalog.settings().federation() == null ? new Local<>(catalog) : new Remote<>(catalog);
  }

  /** For the operations that a federated catalog does not have, which are all but the reads. */
  default T requireLocal() {
    return match(
        found -> found,
        catalog -> {
          throw new ApiException(
              400,
              "FAILED_PRECONDITION",
              "BadRequestException",
              catalog.name()
                  + " is federated: Tarn only lists and loads its namespaces, tables and views. Make changes in the remote catalog.");
        });
  }
}
