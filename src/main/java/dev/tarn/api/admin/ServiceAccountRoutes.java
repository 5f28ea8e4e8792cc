package dev.tarn.api.admin;

import static dev.tarn.http.Route.delete;
import static dev.tarn.http.Route.get;
import static dev.tarn.http.Route.post;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.access.identity.ServiceAccounts;
import dev.tarn.http.Json;
import dev.tarn.http.Reply;
import dev.tarn.http.Request;
import dev.tarn.http.Route;
import java.util.List;
import org.apache.iceberg.util.JsonUtil;

/** Tarn's own service accounts. */
public record ServiceAccountRoutes(ServiceAccounts accounts) {
  private static final String ALL = "/tarn/v1/serviceAccounts";

  public List<Route> routes() {
    return List.of(
        post(ALL, this::create),
        get(ALL, this::list),
        post(
            ALL + "/{account}:rotate",
            request -> withSecret(id(request), accounts.rotate(request.caller(), id(request)))),
        delete(ALL + "/{account}", request -> accounts.revoke(request.caller(), id(request))));
  }

  private Reply create(Request request) {
    String id = ServiceAccounts.parseId(request.body(json -> JsonUtil.getString("id", json)));
    return withSecret(id, accounts.create(request.caller(), id));
  }

  private Reply list(Request request) {
    ObjectNode json = Json.object();
    ArrayNode list = json.putArray("serviceAccounts");
    for (ServiceAccounts.Account account : accounts.list(request.caller())) {
      list.addObject()
          .put("id", account.id())
          .put("member", ServiceAccounts.member(account.id()))
          .put("createTime", account.created().toString())
          .put("rotateTime", account.rotated().toString());
    }
    return Reply.json(json);
  }

  private static String id(Request request) {
    return ServiceAccounts.parseId(request.path("account"));
  }

  private static Reply withSecret(String id, String secret) {
    return Reply.json(
        Json.object().put("member", ServiceAccounts.member(id)).put("secret", secret));
  }
}
