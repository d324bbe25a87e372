#pragma once
#include "engine/network/helper/conversation.h"
#include "engine/network/helper/datagrams.h"

// The services, one to a file. LooksLike judges the first bytes, Serve plays the server on a TCP
// connection, and Answer answers a datagram.
namespace blastcell::network::helper {

bool LooksLikeDhcp(std::string_view first);
Reply AnswerDhcp(Exchange& exchange, std::string_view payload);

bool LooksLikeDns(std::string_view first);
Reply AnswerDns(Exchange& exchange, std::string_view payload);
bool LooksLikeDnsOverTcp(std::string_view first);
void ServeDns(Conversation& conversation);

void ServeFtp(Conversation& conversation);

bool LooksLikeHttp(std::string_view first);
void ServeHttp(Conversation& conversation);

bool LooksLikeIrc(std::string_view first);
void ServeIrc(Conversation& conversation);

bool LooksLikeMqtt(std::string_view first);
void ServeMqtt(Conversation& conversation);

bool LooksLikeNtp(std::string_view first);
Reply AnswerNtp(Exchange& exchange, std::string_view payload);

void ServePop3(Conversation& conversation);

// Only listens, to a client that talks to a real database.
bool LooksLikePostgres(std::string_view first);
void WatchPostgres(Conversation& conversation);

bool LooksLikeSmtp(std::string_view first);
void ServeSmtp(Conversation& conversation);

bool LooksLikeSyslog(std::string_view first);
Reply AnswerSyslog(Exchange& exchange, std::string_view payload);
void ServeSyslog(Conversation& conversation);

void ServeTelnet(Conversation& conversation);

bool LooksLikeTftp(std::string_view first);
Reply AnswerTftp(Exchange& exchange, std::string_view payload);

}  // namespace blastcell::network::helper
