package dev.tarn.api.admin;

import static dev.tarn.http.Route.delete;
import static dev.tarn.http.Route.get;
import static dev.tarn.http.Route.post;

import dev.tarn.access.identity.ServiceAccounts;
import dev.tarn.http.Reply;
import dev.tarn.http.Request;
import dev.tarn.http.Route;
import java.util.List;
import java.util.Map;

/** Tarn's own service accounts. */
public record ServiceAccountRoutes(ServiceAccounts accounts) {
  private static final String ALL = "/tarn/v1/serviceAccounts";

  /** The request to create an account. */
  public record NewAccount(String id) {}

  /** An account's secret, which is shown only once. */
  public record NewSecret(String member, String secret) {}

  public List<Route> routes() {
    return List.of(
        post(ALL, this::create),
        get(ALL, request -> Reply.json(Map.of("serviceAccounts", accounts.list(request.caller())))),
        post(
            ALL + "/{account}:rotate",
            request -> withSecret(id(request), accounts.rotate(request.caller(), id(request)))),
        delete(ALL + "/{account}", request -> accounts.revoke(request.caller(), id(request))));
  }

  private Reply create(Request request) {
    String id = ServiceAccounts.parseId(request.body(NewAccount.class).id());
    return withSecret(id, accounts.create(request.caller(), id));
  }

  private static String id(Request request) {
    return ServiceAccounts.parseId(request.path("account"));
  }

  private static Reply withSecret(String id, String secret) {
    return Reply.json(new NewSecret(ServiceAccounts.member(id), secret));
  }
}
