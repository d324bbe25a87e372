#pragma once
#include <string>
#include <vector>

#include "server/http/message.h"

// Where a request comes from: by way of a proxy, under a rebound name, or from another site's page.
namespace blastcell::api {

// Whether it shows the marks of a reverse proxy. Any caller can forge them, so they grant nothing
// that a program other than a browser would not have anyway.
bool ViaProxy(const http::Head& head);

// Whether a Host header is an IP address, localhost or one of `names`. Any other name may be an
// attacker's, pointed at us to get a browser past the same-origin rule.
bool HostIsOurs(std::string_view header, const std::vector<std::string>& names);

// Whether a browser says that a page of another origin sent it. Following a link does not count.
bool CrossOrigin(const http::Head& head);

// The same for the API, whose Host a proxy may have replaced. `names` are the server's.
bool CrossOriginApiCall(const http::Head& head, const std::vector<std::string>& names);

// The key in a WebSocket's subprotocol `bearer.KEY`, the one header that a page's script can set.
std::string KeyInSubprotocol(const http::Head& head);

}  // namespace blastcell::api
