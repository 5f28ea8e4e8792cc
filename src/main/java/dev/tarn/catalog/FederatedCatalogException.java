package dev.tarn.catalog;

import dev.tarn.http.ApiException;

/**
 * The resolver's answer to anything inside a federated catalog. Routes that read catch it and ask
 * the remote, so a table of Tarn's own pays for no second look-up, and whatever else is refused.
 */
public final class FederatedCatalogException extends ApiException {
  private final transient Catalog catalog;

  FederatedCatalogException(Catalog catalog) {
    super(
        400,
        "FAILED_PRECONDITION",
        "BadRequestException",
        catalog.name()
            + " is federated: Tarn only lists and loads its namespaces, tables and views. Make changes in the remote catalog.");
    this.catalog = catalog;
  }

  /** The caller holds some grant in it. */
  public Catalog catalog() {
    return catalog;
  }
}
